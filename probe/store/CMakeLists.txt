wireprobe_layer(store USES model PRIVATE Threads::Threads)
