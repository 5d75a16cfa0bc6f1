wireprobe_layer(promote USES report PRIVATE PkgConfig::utf8proc ZLIB::ZLIB ASSETS runtime/*)
