wireprobe_layer(script FOLDERS yaml USES model store PRIVATE yaml-cpp PkgConfig::utf8proc nlohmann_json::nlohmann_json)
