wireprobe_layer(report USES diff PRIVATE nlohmann_json::nlohmann_json pugixml PkgConfig::utf8proc ASSETS page/*)
