#include "probe/flows/record/secrets.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "probe/flows/record/ranges.hpp"
#include "probe/flows/record/words.hpp"
#include "probe/model/ascii.hpp"
#include "probe/model/regex.hpp"
#include "probe/model/spellings.hpp"
#include "probe/model/text.hpp"
#include "probe/protocol/credentials.hpp"

namespace wireprobe::recorder {
namespace {

constexpr std::size_t most_secrets = 200;
/// A shorter one is hidden only where it stands as a credential, since it would be found all over.
constexpr std::size_t shortest_searched = 4;
/// A shorter cookie, such as lang=en, is a preference.
constexpr std::size_t shortest_cookie = 8;
/// An issued value this long makes all of a credential the server's, as in `Token token=...`.
constexpr std::size_t shortest_token = 12;

/// The names of fields, where the word "password" is no password.
Ranges field_names(const Dissection& requests) {
  Ranges names;
  for (const Message& message : requests.messages) {
    for (const FoundField& field : all_fields(message)) {
      if (field.node->name.size() > 0) names.add(field.node->source->locate(field.node->name), 0);
    }
  }
  return names;
}

class SecretFinder {
 public:
  SecretFinder(const History& history, std::vector<Issued>& issued)
      : history_(history),
        issued_(issued),
        followed_(history.conversations().size()),
        hidden_(followed_.size()) {
    for (std::size_t index = 0; index < issued.size(); ++index) {
      for (const Place& use : issued[index].uses) followed_[use.conversation].add(use.span, index);
    }
    for (const Conversation& each : history.conversations()) {
      names_.push_back(field_names(*each.requests));
      for (const Reply& reply : each.replies) {
        for (const FoundField& cookie : find_fields(reply, "header set-cookie.*"))
          servers_cookies_.emplace(cookie.node->raw());
      }
    }
  }

  std::vector<Secret> find(const ClientFacts& client) && {
    for (const auto& [name, value] : client.declared)
      add({.name = name, .value = value, .origin = "a secret of the script", .is_given = true});
    for (Secret& given : given_credentials(client)) add(std::move(given));
    // A variable may hold all of "id=1234" or "Bearer 1234", of which a dissector would take only a part.
    search([](const Secret& secret) {
      return secret.is_given && secret.value.find_first_of("= ") != Bytes::npos;
    });
    for (std::size_t conversation = 0; conversation < hidden_.size(); ++conversation) {
      for (Credential& found : find_credentials(*history_.conversations()[conversation].requests))
        take(conversation, std::move(found));
    }
    search([](const Secret& /*secret*/) { return true; });
    search_encoded();
    drop_uses_in_secrets();
    name(client);
    return std::move(secrets_);
  }

 private:
  std::size_t add(Secret secret) {
    const auto [known, is_new] = by_value_.try_emplace(secret.value, secrets_.size());
    if (is_new) secrets_.push_back(std::move(secret));
    if (secrets_.size() > most_secrets) {
      throw Error("the client used more than " + std::to_string(most_secrets) +
                  " different credentials, and each would need a variable; record less at a time");
    }
    return known->second;
  }

  void hide(std::size_t secret, const Place& place) {
    if (hidden_[place.conversation].add(place.span, secret)) secrets_[secret].uses.push_back(place);
  }

  /// Whether the server gave out this credential. If so, it must be saved: it may not stay as it is.
  bool is_issued(std::size_t conversation, Span span) {
    for (const auto& [begin, use] : followed_[conversation].overlapping(span)) {
      const auto& [used, index] = use;
      const bool covers = used.begin <= span.begin && used.end >= span.end;
      if (!covers && used.size() < shortest_token) continue;
      issued_[index].is_doubtful = false;
      return true;
    }
    return false;
  }

  void take(std::size_t conversation, Credential found) {
    const auto known = by_value_.find(found.value);
    if (known != by_value_.end() && !secrets_[known->second].is_given &&
        secrets_[known->second].name == "PASSWORD") {
      secrets_[known->second].name = found.name;
      secrets_[known->second].origin = found.origin;
    }
    const auto claims = hidden_[conversation].overlapping(found.span);
    const bool is_hidden = std::ranges::any_of(claims, [&](const auto& claim) {
      return claim.second.first.begin <= found.span.begin && claim.second.first.end >= found.span.end;
    });
    if (is_hidden || is_issued(conversation, found.span)) return;
    if (found.is_cookie && (found.value.size() < shortest_cookie || servers_cookies_.contains(found.value)))
      return;
    const std::size_t index = add({.name = found.name,
                                   .value = found.value,
                                   .origin = std::string{found.origin},
                                   .is_proof = found.is_proof});
    if (!found.password.empty() && !secrets_[index].is_given) {
      const std::size_t inner =
          add({.name = "PASSWORD", .value = found.password, .origin = "the password inside " + found.name});
      secrets_[index].holds = inner;
    }
    hide(index, {conversation, found.span, found.coding});
  }

  /// Hides the chosen secrets wherever they stand, the longest first.
  template <typename Choose>
  void search(Choose is_chosen) {
    std::vector<std::size_t> order;
    for (std::size_t index = 0; index < secrets_.size(); ++index) {
      if (is_chosen(secrets_[index]) && secrets_[index].value.size() >= shortest_searched)
        order.push_back(index);
    }
    std::ranges::stable_sort(order, std::greater{},
                             [&](std::size_t index) { return secrets_[index].value.size(); });
    for (const std::size_t index : order) {
      const Bytes value = secrets_[index].value;
      search_spelling(index, value, std::nullopt);
      for (const Coding coding : {Coding::url, Coding::json}) {
        if (coded(coding, value) != value) search_spelling(index, coded(coding, value), coding);
      }
    }
  }

  void search_spelling(std::size_t secret, std::string_view spelling, std::optional<Coding> coding) {
    const bool is_plain_word = std::ranges::all_of(spelling, is_letter);
    for (std::size_t conversation = 0; conversation < hidden_.size(); ++conversation) {
      for (const Span span : places_of(spelling, history_.sent(conversation))) {
        if (is_plain_word && !names_[conversation].overlapping(span).empty()) continue;
        if (!is_issued(conversation, span)) hide(secret, {conversation, span, coding});
      }
    }
  }

  /// A secret in base64, in hex or oddly escaped becomes a secret of its own.
  void search_encoded() {
    static const Regex base64{"[A-Za-z0-9+/_-]{8,}={0,2}"};
    std::vector<std::size_t> plain;
    for (std::size_t index = 0; index < secrets_.size(); ++index) {
      if (secrets_[index].value.size() >= shortest_searched && !secrets_[index].holds) plain.push_back(index);
    }
    for (const std::size_t index : plain) {
      const Bytes value = secrets_[index].value;
      hide_matches(Regex{"(?i)" + to_hex(value)}, [&](std::string_view /*text*/) { return index; }, false);
      if (std::ranges::all_of(value, is_alphanumeric)) continue;
      hide_matches(
          any_spelling_of(value),
          [&](std::string_view text) {
            return text.size() > value.size() || text.find('+') != Bytes::npos ? std::optional{index}
                                                                               : std::nullopt;
          },
          false);
    }
    hide_matches(
        base64,
        [&](std::string_view text) -> std::optional<std::size_t> {
          Bytes digits{text};
          std::ranges::replace(digits, '-', '+');
          std::ranges::replace(digits, '_', '/');
          const Bytes content = from_base64(digits.append((4 - digits.size() % 4) % 4, '=')).value_or("");
          const auto inner = std::ranges::find_if(
              plain, [&](std::size_t index) { return !places_of(secrets_[index].value, content).empty(); });
          return inner == plain.end() ? std::nullopt : std::optional{*inner};
        },
        true);
  }

  /// `secret_in` says which secret a match holds, if any.
  template <typename SecretIn>
  void hide_matches(const Regex& regex, SecretIn secret_in, bool is_base64) {
    for (std::size_t conversation = 0; conversation < hidden_.size(); ++conversation) {
      const std::string_view sent = history_.sent(conversation);
      for (auto match = regex.search(sent); match; match = regex.search(sent, match->whole.end)) {
        const std::string_view text = match->whole.of(sent);
        if (!hidden_[conversation].overlapping(match->whole).empty()) continue;
        const std::optional<std::size_t> inner = secret_in(text);
        if (!inner || is_issued(conversation, match->whole)) continue;
        const bool is_padded = is_base64 && from_base64(text);
        hide(add({.name = "ENCODED_PASSWORD",
                  .value = Bytes{text},
                  .origin = "a password as the client encoded it",
                  .holds = is_padded ? inner : std::nullopt}),
             {conversation, match->whole});
      }
    }
  }

  void drop_uses_in_secrets() {
    for (Issued& each : issued_) {
      std::erase_if(each.uses, [&](const Place& use) {
        return !hidden_[use.conversation].overlapping(use.span).empty();
      });
    }
    std::erase_if(issued_, [](const Issued& each) { return each.uses.empty(); });
  }

  /// A name must not be that of a variable that holds something else.
  void name(const ClientFacts& client) {
    std::set<std::size_t> held;
    for (const Secret& secret : secrets_) {
      if (secret.holds) held.insert(*secret.holds);
    }
    std::map<std::string, std::size_t> counts;
    for (std::size_t index = 0; index < secrets_.size(); ++index) {
      Secret& secret = secrets_[index];
      if (secret.is_given) continue;
      if (secret.uses.empty() && !held.contains(index)) {
        secret.name = "UNUSED_" + std::to_string(index);
        continue;
      }
      const std::string stem = secret.name;
      do {
        secret.name = ++counts[stem] == 1 ? stem : stem + '_' + std::to_string(counts[stem]);
      } while (client.declared.contains(secret.name) || client.environment.contains(secret.name));
    }
  }

  const History& history_;
  std::vector<Issued>& issued_;
  std::vector<Ranges> followed_;  ///< For each conversation, as are the next two.
  std::vector<Ranges> hidden_;
  std::vector<Ranges> names_;
  /// Most are issued values too, but not one that repeats what the client said, such as its user name.
  std::set<Bytes> servers_cookies_;
  std::vector<Secret> secrets_;
  std::map<Bytes, std::size_t> by_value_;
};

}  // namespace

Bytes with_inner(const Secret& secret, const std::vector<Secret>& all, std::string_view inner) {
  Bytes text = from_base64(secret.value).value_or("");
  const Bytes& real = all[secret.holds.value_or(0)].value;
  return text.replace(text.rfind(real), real.size(), inner);
}

std::vector<Secret> find_secrets(const History& history, const ClientFacts& client,
                                 std::vector<Issued>& issued) {
  return SecretFinder{history, issued}.find(client);
}

}  // namespace wireprobe::recorder
