wireprobe_layer(script USES protocol store PRIVATE yaml-cpp PkgConfig::utf8proc nlohmann_json::nlohmann_json)
