find_package(GTest REQUIRED)

# One program for each layer, from the folder of the same name.
foreach(layer model protocol script store engine diff report promote flows)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${layer}/*.cpp)
  if(NOT sources)
    continue()
  endif()
  add_executable(${layer}_test ${sources})
  target_link_libraries(${layer}_test PRIVATE wireprobe_${layer} GTest::gtest_main)
  target_compile_definitions(${layer}_test PRIVATE WIREPROBE_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
  add_test(NAME ${layer} COMMAND ${layer}_test --gtest_brief=1)
endforeach()
