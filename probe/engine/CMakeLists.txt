wireprobe_layer(engine USES protocol PRIVATE asio OpenSSL::SSL)
