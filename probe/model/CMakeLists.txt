wireprobe_layer(model PRIVATE PkgConfig::nghttp2 PkgConfig::re2 PkgConfig::utf8proc PkgConfig::xxhash OpenSSL::Crypto)
