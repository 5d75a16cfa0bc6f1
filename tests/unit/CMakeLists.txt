find_package(GTest REQUIRED)

# One program for each layer, from the folder of the same name. The engine is tested end to end.
foreach(layer model script store diff report flows)
  file(GLOB sources CONFIGURE_DEPENDS ${layer}/*.cpp)
  add_executable(${layer}_test ${sources})
  target_link_libraries(${layer}_test PRIVATE wireprobe_${layer} GTest::gtest_main)
  target_compile_definitions(${layer}_test PRIVATE WIREPROBE_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
  add_test(NAME ${layer} COMMAND ${layer}_test --gtest_brief=1)
endforeach()
