wireprobe_layer(report FOLDERS view promote USES diff
                PRIVATE nlohmann_json::nlohmann_json pugixml PkgConfig::utf8proc)

# Style sheets and templates are kept as files of their own, and compiled in as NAME.inc: one string literal.
file(GLOB assets CONFIGURE_DEPENDS page/* promote/*.in)
foreach(asset ${assets})
  get_filename_component(name ${asset} NAME)
  file(READ ${asset} content)
  file(CONFIGURE OUTPUT ${name}.inc CONTENT "R\"asset(@content@)asset\"\n" @ONLY)
endforeach()
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${assets})
target_include_directories(wireprobe_report PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
