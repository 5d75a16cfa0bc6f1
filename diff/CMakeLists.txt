wireprobe_layer(diff USES protocol)
