file(GLOB sources CONFIGURE_DEPENDS *.cpp commands/*.cpp)
add_executable(wireprobe ${sources})
target_link_libraries(wireprobe PRIVATE wireprobe_flows CLI11::CLI11)
set_source_files_properties(parse.cpp manual.cpp PROPERTIES COMPILE_DEFINITIONS WIREPROBE_VERSION="${PROJECT_VERSION}")
