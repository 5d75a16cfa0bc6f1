wireprobe_layer(protocol USES model PRIVATE ZLIB::ZLIB PkgConfig::brotli PkgConfig::zstd PkgConfig::nghttp2 PkgConfig::pcap pugixml)
