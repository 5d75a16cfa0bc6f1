#include <nlohmann/json.hpp>

#include "probe/script/read.hpp"

namespace wireprobe {

std::string json_fault(std::string_view text) {
  try {
    [[maybe_unused]] const auto parsed = nlohmann::json::parse(text);
    return {};
  } catch (const nlohmann::json::parse_error& error) {
    if (std::string_view{error.what()}.find("surrogate U+") != std::string_view::npos) return {};
    return error.byte > text.size() ? "it ends too early" : "see byte " + std::to_string(error.byte);
  } catch (const nlohmann::json::out_of_range&) {
    return {};
  }
}

}  // namespace wireprobe
