foreach(target script captures dissectors replies)
  add_executable(fuzz_${target} ${target}.cpp)
  target_link_libraries(fuzz_${target} PRIVATE wireprobe_script wireprobe_diff -fsanitize=fuzzer)
endforeach()
