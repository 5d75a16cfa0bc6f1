wireprobe_layer(flows USES script store engine diff report promote PRIVATE asio nlohmann_json::nlohmann_json)
