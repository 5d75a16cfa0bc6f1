#include "probe/store/file_names.hpp"

#include <fmt/format.h>

#include <charconv>

#include "probe/model/text.hpp"

namespace wireprobe {

std::string to_file_name(std::string_view name) {
  // File systems allow 255 bytes. A name that has been cut stays below `longest`, so it is not cut again.
  constexpr std::size_t longest = 240;
  constexpr std::size_t kept = 200;
  constexpr std::string_view unsafe = " !\"#$%&'()*/:;<>?[\\]^`{|}";
  std::string out;
  std::size_t cut = 0;
  for (std::size_t at = 0; at < name.size();) {
    const std::size_t length = visible_length(name.substr(at));
    const bool leads_badly = at == 0 && (name[0] == '.' || name[0] == '-');
    if (length == 0 || leads_badly || unsafe.find(name[at]) != std::string_view::npos) {
      out += fmt::format("%{:02X}", static_cast<unsigned char>(name[at++]));
    } else {
      out += name.substr(at, length);
      at += length;
    }
    if (out.size() <= kept) cut = out.size();
    if (out.size() > longest) return out.substr(0, cut) + '~' + stable_hash(name);
  }
  return out;
}

std::string from_file_name(std::string_view file_name) {
  std::string name;
  for (std::size_t at = 0; at < file_name.size(); ++at) {
    const std::string_view pair = file_name.substr(at + 1, 2);
    unsigned char byte = 0;
    const bool is_escape =
        file_name[at] == '%' &&
        std::from_chars(pair.data(), pair.data() + pair.size(), byte, 16).ptr - pair.data() == 2;
    name += is_escape ? static_cast<char>(byte) : file_name[at];
    if (is_escape) at += 2;
  }
  return name;
}

}  // namespace wireprobe
