wireprobe_layer(diff FOLDERS classify tokens USES model)
