#include "probe/promote/portable_regex.hpp"

#include <fmt/format.h>

#include <bitset>
#include <vector>

#include "probe/model/ascii.hpp"
#include "probe/model/regex.hpp"
#include "probe/model/text.hpp"

namespace wireprobe {
namespace {

using ByteSet = std::bitset<256>;

std::string class_member(std::size_t value) {
  const char byte = static_cast<char>(value);
  if (std::string_view{"[]^-&|~"}.find(byte) != std::string_view::npos) return {'\\', byte};
  return escape({&byte, 1});
}

/// No range crosses 0x80, where a signed `char` wraps round.
std::string class_of(const ByteSet& set) {
  if (set.all()) return R"([\s\S])";
  if (set.none()) return R"([^\s\S])";
  const bool inverted = set.count() > 128;
  std::string members;
  for (std::size_t first = 0; first < 256; ++first) {
    if (set[first] == inverted) continue;
    if (set.count() == 1) return Regex::quote(std::string(1, static_cast<char>(first)));
    std::size_t last = first;
    while (last != 127 && last != 255 && set[last + 1] != inverted) ++last;
    members += class_member(first) + (last > first + 1 ? "-" : "") + (last > first ? class_member(last) : "");
    first = last;
  }
  return fmt::format("[{}{}]", inverted ? "^" : "", members);
}

/// Copies what all the libraries read alike. Any other item that matches one byte is spelt out as a
/// class, by asking RE2 which bytes it matches.
class Translator {
 public:
  Translator(std::string_view pattern, const RegexDialect& dialect) : rest_(pattern), dialect_(dialect) {}

  std::string run() && {
    while (!rest_.empty()) {
      if (!group() && !repetition() && !anchor() && !quotation()) single_byte();
    }
    return std::move(out_);
  }

 private:
  std::optional<std::string_view> take(const Regex& regex) {
    const auto found = regex.search(rest_);
    if (!found) return std::nullopt;
    const std::string_view text = found->group.of(rest_);
    rest_.remove_prefix(found->whole.end);
    return text;
  }

  bool has_flag(char flag) const { return flags_.back().find(flag) != std::string::npos; }

  void set_flags(std::string_view change) {
    bool on = true;
    for (const char flag : change) {
      on = on && flag != '-';
      std::erase(flags_.back(), flag);
      if (on) flags_.back() += flag;
    }
  }

  bool group() {
    static const Regex opening{R"(^(?:\(\?P?<\w+>|\(\?[imsU-]*[:)]|[()|]))"};
    const auto text = take(opening);
    if (!text) return false;
    const bool has_flags = text->starts_with("(?") && !text->ends_with('>');
    if (*text == ")" && flags_.size() > 1) flags_.pop_back();
    if (text->starts_with('(') && !text->ends_with(')')) flags_.push_back(flags_.back());
    if (has_flags) set_flags(text->substr(2, text->size() - 3));
    out_ += !has_flags ? text->substr(0, 1) : text->ends_with(':') ? "(?:" : "";
    return true;
  }

  bool repetition() {
    static const Regex count{R"(^(?:[*+?]|\{\d+(?:,\d*)?\}))"};
    const auto text = take(count);
    if (!text) return false;
    const bool lazy = rest_.starts_with('?');
    rest_.remove_prefix(lazy ? 1 : 0);
    out_.append(*text).append(lazy != has_flag('U') ? "?" : "");
    return true;
  }

  bool anchor() {
    static const Regex sign{R"(^(?:[$^]|\\[AzbB]))"};
    const auto text = take(sign);
    if (!text) return false;
    if (*text == "^" && has_flag('m')) {
      out_ += out_.ends_with("\\n") ? "" : dialect_.line_start;
    } else if (*text == "$" || *text == "\\z") {
      out_ += *text == "$" && has_flag('m') ? dialect_.line_end : dialect_.text_end;
    } else {
      out_ += *text == "\\A" ? "^" : *text;
    }
    return true;
  }

  bool quotation() {
    if (!rest_.starts_with("\\Q")) return false;
    const std::size_t end = std::min(rest_.find("\\E"), rest_.size());
    for (const char byte : rest_.substr(2, end - 2)) add(Regex::quote({&byte, 1}));
    rest_.remove_prefix(std::min(end + 2, rest_.size()));
    return true;
  }

  void single_byte() {
    static const Regex item{
        R"((?s)^(?:\[\^?\]?(?:\[:\^?\w+:\]|\\.|[^\]])*\]|\\[xpP]\{[^}]*\}|\\x..|\\[pP].|\\[0-7]{1,3}|\\.|.))"};
    add(*take(item));
  }

  void add(std::string_view item) {
    // `\s` is kept for its readability, although the others take a vertical tab for a space and RE2 does not.
    static const Regex common{
        R"(^(?:[ !-'),-\-/-Z_-z~]|\\[dDsSwWrnt.*+?()\[\]{}|^$\\]|\\x[0-9a-f]{2}|\[\^?(?:[ !"%',./:;=_{}+]|[a-z]-[a-z]|[A-Z]-[A-Z]|\d-\d|\w|\\[dsSwrnt\[\]\\])+-?\])$)"};
    const bool folds = has_flag('i') && !(item.size() == 1 && !is_letter(item.front()));
    if (common.search(item) && !folds) {
      out_ += item;
      return;
    }
    const Regex regex{fmt::format("^(?{}:{})", flags_.back(), item)};
    ByteSet set;
    for (std::size_t value = 0; value < 256; ++value)
      set[value] = regex.search(std::string(1, static_cast<char>(value))).has_value();
    out_ += class_of(set);
  }

  std::string_view rest_;
  RegexDialect dialect_;
  std::vector<std::string> flags_{""};  ///< For each open group.
  std::string out_;
};

}  // namespace

std::string portable_regex(std::string_view pattern, const RegexDialect& dialect) {
  return Translator{pattern, dialect}.run();
}

}  // namespace wireprobe
