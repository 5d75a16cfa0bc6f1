cmake_minimum_required(VERSION 3.22)
project(wireprobe VERSION 0.1.0 DESCRIPTION "A byte-level wire probe for network servers" LANGUAGES CXX)

option(WIREPROBE_TESTS "Build the unit tests (needs GoogleTest)" OFF)
option(WIREPROBE_SANITIZE "Build with AddressSanitizer and UndefinedBehaviorSanitizer" OFF)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG")
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

# GCC 12 reports -Wrestrict inside std::string, wrongly.
add_compile_options(-Wall -Wextra -Wno-missing-field-initializers $<$<CXX_COMPILER_ID:GNU>:-Wno-restrict>)
if(WIREPROBE_SANITIZE)
  add_compile_options(-fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer)
  add_link_options(-fsanitize=address,undefined)
endif()

include(cmake/dependencies.cmake)
include(cmake/layer.cmake)

add_subdirectory(probe/model)
add_subdirectory(probe/script)
add_subdirectory(probe/store)
add_subdirectory(probe/engine)
add_subdirectory(diff)
add_subdirectory(diff/report)
add_subdirectory(probe/flows)
add_subdirectory(probe/cli)

if(WIREPROBE_TESTS)
  enable_testing()
  add_subdirectory(tests/unit)
endif()
