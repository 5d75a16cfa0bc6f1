wireprobe_layer(engine FOLDERS process kernel link USES model PRIVATE asio OpenSSL::SSL)
