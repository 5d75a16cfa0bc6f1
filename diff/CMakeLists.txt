wireprobe_layer(diff FOLDERS tokens USES model)
