#include "probe/engine/process/plain_command.hpp"

#include <algorithm>
#include <cctype>

namespace wireprobe {
namespace {

bool is_in_name(char letter) {
  return std::isalnum(static_cast<unsigned char>(letter)) != 0 || letter == '_';
}
bool is_plain(char letter) {
  return is_in_name(letter) || std::string_view{"./:=,+@%-"}.find(letter) != std::string_view::npos;
}

/// Takes NAME or {NAME} from the front of `rest`. Empty unless its value is one plain word, quoted or not.
std::optional<std::string> take_variable(std::string_view& rest, const Values& values) {
  const bool braced = rest.starts_with('{');
  if (braced) rest.remove_prefix(1);
  const std::string_view name{rest.begin(), std::ranges::find_if_not(rest, is_in_name)};
  rest.remove_prefix(name.size());
  if (braced && !rest.starts_with('}')) return std::nullopt;
  if (braced) rest.remove_prefix(1);
  const auto found = values.find(name);
  const bool is_word =
      found != values.end() && !found->second.empty() && std::ranges::all_of(found->second, is_plain);
  return is_word ? std::optional{found->second} : std::nullopt;
}

/// Takes one word from the front of `rest`.
std::optional<std::string> take_word(std::string_view& rest, const Values& values) {
  std::string word;
  char quote = 0;
  while (!rest.empty() && (quote != 0 || rest.front() != ' ')) {
    const char letter = rest.front();
    rest.remove_prefix(1);
    if (quote == 0 ? letter == '\'' || letter == '"' : letter == quote) {
      quote = quote == 0 ? letter : '\0';
    } else if (letter == '$' && quote != '\'') {
      const auto value = take_variable(rest, values);
      if (!value) return std::nullopt;
      word += *value;
    } else if (quote == '\'' || is_plain(letter) || (quote == '"' && letter != '\\' && letter != '`')) {
      word += letter;
    } else {
      return std::nullopt;
    }
  }
  return quote == 0 ? std::optional{word} : std::nullopt;
}

}  // namespace

std::optional<std::vector<std::string>> plain_words(std::string_view command, const Values& values) {
  constexpr std::string_view prefix = "exec ";
  if (!command.starts_with(prefix)) return std::nullopt;
  std::string_view rest = command.substr(prefix.size());
  std::vector<std::string> words;
  while (true) {
    rest.remove_prefix(std::min(rest.find_first_not_of(' '), rest.size()));
    if (rest.empty()) return words.empty() ? std::nullopt : std::optional{words};
    const auto word = take_word(rest, values);
    if (!word) return std::nullopt;
    words.push_back(*word);
  }
}

}  // namespace wireprobe
