#include "probe/flows/fuzz/signature.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "probe/flows/fuzz/framing.hpp"
#include "probe/flows/fuzz/salt.hpp"
#include "probe/model/ascii.hpp"
#include "probe/model/text.hpp"

namespace wireprobe {
namespace {

void add(std::vector<std::size_t>& hashes, const std::string& fact) {
  const std::size_t hash = std::hash<std::string>()(fact);
  const auto at = std::lower_bound(hashes.begin(), hashes.end(), hash);
  if (at == hashes.end() || *at != hash) hashes.insert(at, hash);
}

/// The words of a label, less the quoted ones, the numbers and those that echo the request.
Bytes wording(std::string_view label) {
  constexpr std::size_t most_words = 12;
  const Bytes lower = to_lower(label.substr(0, std::min<std::size_t>(label.find_first_of("'`"), 200)));
  Bytes kept;
  std::size_t count = 0;
  for (const Span span : find_words(lower, {0, lower.size()})) {
    const std::string_view word = span.of(lower);
    const bool is_status = word.size() == 3 && whole_number(word).has_value();
    const bool is_plain = std::none_of(word.begin(), word.end(), [](char byte) {
      return is_digit(byte) || byte == '"' || byte == '\\' || byte < ' ';
    });
    const bool is_echo = word.find(salt) != Bytes::npos;
    if ((is_status || is_plain) && !is_echo && ++count <= most_words) kept.append(word).append(" ");
  }
  return kept;
}

Bytes gist(Kind kind, std::string_view label) {
  switch (kind) {
    case Kind::crash:
    case Kind::hang:
    case Kind::disconnect:
    case Kind::error_code: return Bytes(label);
    case Kind::reply:
    case Kind::error_text: return wording(label);
    default: return {};  // The label is the value, which follows the input.
  }
}

}  // namespace

bool Signature::covers(const Signature& other) const {
  return std::includes(apart.begin(), apart.end(), other.apart.begin(), other.apart.end()) &&
         std::includes(together.begin(), together.end(), other.together.begin(), other.together.end());
}

Signature signature_of(Kind kind, std::string_view subject, const std::vector<Group>& groups) {
  struct Member {
    std::size_t server;
    const Group* group;
    Bytes did;
  };
  std::vector<Member> members;
  for (const Group& group : groups) {
    const Bytes did = gist(kind, group.label);
    for (const std::size_t server : group.servers) members.push_back({server, &group, did});
  }
  Signature signature;
  for (const Member& first : members) {
    if (groups.size() == 1) add_trait(signature, kind, first.server, first.did);
    for (const Member& second : members) {
      if (first.server >= second.server) continue;
      const std::string pair = fmt::format("{} {} {}", name_of(kind), first.server, second.server);
      if (first.group == second.group) {
        add(signature.together, pair);
      } else {
        add(signature.apart, fmt::format("{}\n{}\n{}\n{}", pair, subject, first.did, second.did));
      }
    }
  }
  return signature;
}

void add_trait(Signature& signature, Kind kind, std::size_t server, std::string_view trait) {
  add(signature.apart, fmt::format("{} {}\n{}", name_of(kind), server, trait));
}

}  // namespace wireprobe
