wireprobe_layer(model PRIVATE PkgConfig::re2 PkgConfig::utf8proc PkgConfig::xxhash OpenSSL::Crypto)
