wireprobe_layer(script USES model PRIVATE yaml-cpp PkgConfig::utf8proc nlohmann_json::nlohmann_json)
