#include "probe/flows/fuzz/schedule/words.hpp"

#include <unistd.h>

#include <algorithm>
#include <array>
#include <filesystem>
#include <sstream>

#include "probe/flows/mutate/lexer.hpp"
#include "probe/flows/sources.hpp"
#include "probe/model/ascii.hpp"
#include "probe/model/text.hpp"
#include "probe/store/files.hpp"

namespace wireprobe {
namespace {

namespace fs = std::filesystem;

constexpr std::uintmax_t most_bytes_per_server = 64 << 20;
constexpr std::size_t longest_word = 24;
/// A word costs its distance, in words, from one that the probes use. Outside a literal it costs this much
/// more.
constexpr std::size_t identifier_factor = 8;
constexpr std::size_t reply_cost = 4;
constexpr std::size_t farthest = 10'000;

/// No word is tried that has one of these in it.
constexpr std::array dangers = std::to_array<std::string_view>(
    {"shutdown", "halt",    "stop",    "terminate", "kill",    "abort",   "crash",   "panic",   "segfault",
     "restart",  "reboot",  "debug",   "sleep",     "pause",   "suspend", "replica", "slave",   "migrate",
     "failover", "sync",    "connect", "cluster",   "proxy",   "module",  "load",    "shell",   "system",
     "spawn",    "execute", "config",  "save",      "rewrite", "flush",   "purge",   "destroy", "wipe"});

/// Their strings are those of a language, not of a server.
constexpr std::array interpreters =
    std::to_array<std::string_view>({"python", "node", "java", "perl", "ruby", "php", "deno", "bun", "beam"});

struct Token {
  std::string_view word;
  bool is_literal = false;
};

bool is_word_byte(char byte) { return is_alphanumeric(byte) || byte == '_' || byte == '-'; }
bool is_quote(char byte) { return byte == '"' || byte == '\'' || byte == '`' || byte == '\0'; }

std::vector<Token> tokens_of(std::string_view text, bool only_literals) {
  std::vector<Token> tokens;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const std::size_t begin = at;
    while (at < text.size() && is_word_byte(text[at])) ++at;
    if (at - begin < 2 || at - begin > longest_word || !is_letter(text[begin])) continue;
    // A comma ends the name in a tag of Go, such as json:"name,omitempty".
    const bool is_literal = begin > 0 && at < text.size() && is_quote(text[begin - 1]) &&
                            (text[at] == text[begin - 1] || text[at] == ',');
    if (is_literal || !only_literals) tokens.push_back({text.substr(begin, at - begin), is_literal});
  }
  return tokens;
}

bool is_dangerous(std::string_view word) {
  const Bytes lower = to_lower(word);
  return std::ranges::any_of(dangers, [&](std::string_view part) { return lower.find(part) != Bytes::npos; });
}

/// As in the names of functions, which executables are full of.
bool has_mixed_case(std::string_view word) { return word != to_lower(word) && word != to_upper(word); }

std::vector<std::string> files_named_by(const Server& server) {
  std::vector<std::string> files;
  std::istringstream command(server.run + " " + server.build);
  for (std::string word; command >> word;) {
    if (language_of(word)) files.push_back(word);
  }
  return files;
}

}  // namespace

Words::Words(std::string_view requests) {
  for (const Token& token : tokens_of(requests, false)) used_.insert(to_lower(token.word));
}

void Words::add_text(std::string_view text) { add(text, false); }
void Words::add_executable(std::string_view bytes) { add(bytes, true); }

void Words::add_replies(std::string_view replies) {
  for (const Token& token : tokens_of(replies, false)) {
    offer(token.word, reply_cost * (token.is_literal ? 1 : identifier_factor));
  }
}

void Words::add(std::string_view text, bool only_literals) {
  const std::vector<Token> tokens = tokens_of(text, only_literals);
  std::vector<std::size_t> distances(tokens.size(), farthest);
  for (std::size_t index = 0; index < tokens.size(); ++index) {
    const Token& token = tokens[index];
    if (index > 0) distances[index] = distances[index - 1] + 1;
    // Short words turn up by chance.
    if (token.word.size() < 3 || !used_.contains(to_lower(token.word))) continue;
    distances[index] = std::min(distances[index], token.is_literal ? 0 : identifier_factor);
  }
  for (std::size_t index = tokens.size(); index-- > 0;) {
    const Token& token = tokens[index];
    if (index + 1 < tokens.size()) distances[index] = std::min(distances[index], distances[index + 1] + 1);
    const bool is_likely = token.is_literal && !(only_literals && has_mixed_case(token.word));
    offer(token.word, (distances[index] + 1) * (is_likely ? 1 : identifier_factor));
  }
}

void Words::offer(std::string_view word, std::size_t cost) {
  std::size_t& known = costs_.try_emplace(Bytes(word), cost).first->second;
  known = std::min(known, cost);
}

void Words::add_server(const Server& server, const std::string& program) {
  std::uintmax_t bytes = 0;
  const auto read = [&](const fs::path& path) {
    std::error_code unreadable;
    const std::uintmax_t size = fs::file_size(path, unreadable);
    if (unreadable || bytes + size > most_bytes_per_server || access(path.c_str(), R_OK) != 0) return Bytes();
    bytes += size;
    return read_file(path);
  };
  for (const std::string& file : server.sources.empty() ? files_named_by(server) : find_sources(server)) {
    add_text(read(fs::path(server.folder) / file));
  }
  const std::string name = fs::path(program).filename();
  const auto is_interpreter = [&](std::string_view interpreter) { return name.starts_with(interpreter); };
  if (bytes == 0 && std::ranges::none_of(interpreters, is_interpreter)) add_executable(read(program));
}

std::vector<Bytes> Words::best(std::size_t most, const Values& secrets) const {
  const Mask mask{{}, secrets};
  std::vector<std::pair<std::size_t, std::string_view>> ranked;
  ranked.reserve(costs_.size());
  for (const auto& [word, cost] : costs_) ranked.emplace_back(cost, word);
  std::ranges::sort(ranked);
  std::set<Bytes, std::less<>> taken = used_;
  std::vector<Bytes> words;
  for (const auto& [cost, word] : ranked) {
    if (words.size() == most) break;
    if (!is_dangerous(word) && mask.apply(Bytes(word)) == word && taken.insert(to_lower(word)).second)
      words.emplace_back(word);
  }
  return words;
}

}  // namespace wireprobe
