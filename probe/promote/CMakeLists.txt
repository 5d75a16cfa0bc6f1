wireprobe_layer(promote USES report PRIVATE PkgConfig::utf8proc ASSETS *.in)
