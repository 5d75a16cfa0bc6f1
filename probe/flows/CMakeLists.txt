wireprobe_layer(flows FOLDERS fuzz mutate record roundtrip USES script store engine diff report PRIVATE asio)
