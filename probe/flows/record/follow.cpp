#include "probe/flows/record/follow.hpp"

#include <algorithm>
#include <map>
#include <set>
#include <unordered_map>
#include <unordered_set>

#include "probe/flows/record/sightings.hpp"
#include "probe/flows/record/words.hpp"
#include "probe/model/ascii.hpp"
#include "probe/protocol/credentials.hpp"

namespace wireprobe::recorder {
namespace {

constexpr std::size_t shortest_distinct = 4;
/// How far back a short id is looked for among its equals.
constexpr std::size_t most_candidates = 200;

bool looks_random(std::string_view value) {
  constexpr std::size_t shortest = 8;
  std::size_t changes = 0;
  for (std::size_t at = 1; at < value.size(); ++at) {
    const bool is_digit_now = is_digit(value[at]);
    const bool in_word = is_alphanumeric(value[at - 1]) && is_alphanumeric(value[at]);
    if (in_word &&
        (is_digit_now != is_digit(value[at - 1]) || (is_upper(value[at]) && !is_upper(value[at - 1]))))
      ++changes;
  }
  return value.size() >= shortest && changes >= 3;
}

/// A value that is equal to many others by chance, such as the id 1 or the amount 1000.
bool is_common(std::string_view value) {
  constexpr std::size_t longest_count = 6;
  return value.size() < shortest_distinct ||
         (value.size() <= longest_count && std::ranges::all_of(value, is_digit));
}

/// The ids of packets and of calls: each side counts its own, and the other side repeats one in its answer.
bool pairs_messages(const Sighting& seen) {
  const Node& node = *seen.field.node;
  return node.role == Node::Role::id ||
         (node.naming == Node::Naming::absolute && seen.value.size() < shortest_distinct &&
          seen.field.name.ends_with("id"));
}

class Follower {
 public:
  explicit Follower(const History& history) : history_(history) {}

  std::vector<Issued> follow() && {
    for (std::size_t step = 0; step < history_.steps().size(); ++step) {
      for_each_sent(history_, step, [&](const Sighting& seen) {
        ever_sent_.emplace(seen.value);
        return false;
      });
    }
    for (std::size_t step = 0; step < history_.steps().size(); ++step) {
      if (history_.traffic().transport == Transport::stdio && starts_session(step)) offers_.clear();
      asked_.clear();
      for_each_sent(history_, step, [&](const Sighting& seen) { return take_sent(seen); });
      for_each_heard(history_, step, [&](const Sighting& seen) {
        take_heard(seen);
        return false;
      });
    }
    for (std::size_t session = 0; session < history_.sessions().size(); ++session) {
      std::map<Bytes, Offer> offers;
      for (const auto& [heard, sent] : shared_runs(history_, session))
        use(offers.try_emplace(heard.value, Offer{heard}).first->second, sent);
    }
    return std::move(issued_);
  }

 private:
  struct Offer {
    Sighting seen;
    std::optional<std::size_t> issued;
  };
  using Pairing = std::tuple<std::size_t, Bytes, Bytes>;  ///< A conversation, a field's name and its value.

  std::size_t session_of(const Sighting& seen) const { return history_.steps()[seen.step].session; }
  bool starts_session(std::size_t step) const {
    return history_.sessions()[history_.steps()[step].session].begin == step;
  }

  void take_heard(const Sighting& seen) {
    if (!ever_sent_.contains(seen.value)) return;
    if (pairs_messages(seen)) {
      const Pairing key{seen.conversation, seen.field.name, seen.value};
      if (unanswered_.erase(key) == 0) owed_.insert_or_assign(key, Offer{seen});
      return;
    }
    const bool is_new = seen.value.size() >= shortest_distinct && !clients_own_.contains(seen.value);
    const bool is_offered = is_new || (is_common(seen.value) && names_a_handle(seen.label()));
    if (is_offered && !asked_.contains(seen.value)) offers_[seen.value].push_back({seen});
  }

  /// True if the value is the server's.
  bool take_sent(const Sighting& seen) {
    if (pairs_messages(seen)) {
      const Pairing key{seen.conversation, seen.field.name, seen.value};
      auto owed = seen.field.message->id.empty() ? owed_.extract(key) : decltype(owed_)::node_type{};
      if (owed && use(owed.mapped(), seen)) return true;
      unanswered_.insert(key);
      return false;
    }
    const auto offers = offers_.find(seen.value);
    Offer* offer = offers == offers_.end() ? nullptr : offer_for(offers->second, seen);
    if (!is_common(seen.value) || names_a_thing(seen)) asked_.insert(seen.value);
    if (offer != nullptr && use(*offer, seen)) return true;
    clients_own_.insert(seen.value);
    return false;
  }

  Offer* offer_for(std::vector<Offer>& offers, const Sighting& sent) const {
    if (!is_common(sent.value)) return first_offer(offers, sent);
    if (Offer* fitting = fitting_offer(offers, sent)) return fitting;
    if (sent.value.size() < shortest_distinct || clients_own_.contains(sent.value)) return nullptr;
    // An amount that happens to equal an id is not that id.
    Offer* first = first_offer(offers, sent);
    return first != nullptr && names_a_handle(first->seen.label()) && !names_a_thing(sent) ? nullptr : first;
  }

  /// The first in this session, which spares it another session as its prelude; else the very first.
  Offer* first_offer(std::vector<Offer>& offers, const Sighting& sent) const {
    auto first = std::ranges::lower_bound(offers, session_of(sent), {},
                                          [&](const Offer& offer) { return session_of(offer.seen); });
    if (first == offers.end() || (first->seen.is_listed() && !offers.front().seen.is_listed()))
      first = offers.begin();
    // Of several in one reply, the client most likely took the one in the body, unless it sends a cookie.
    const auto last = std::find_if(first, offers.end(),
                                   [&](const Offer& offer) { return offer.seen.step != first->seen.step; });
    const auto likeliest = std::find_if(first, last, [&](const Offer& offer) {
      return offer.seen.is_in_header() == sent.field.name.starts_with("header cookie") &&
             !offer.seen.is_listed();
    });
    if (likeliest != last) return &*likeliest;
    return first->seen.is_in_header() && has_offered_piece(*first) ? nullptr : &*first;
  }

  /// Whether the body of the same reply gave a piece of this, as `id` is of `Location: /orders/7`.
  bool has_offered_piece(const Offer& offer) const {
    bool found = false;
    for_each_piece(offer.seen.value, [&](Span piece) {
      const auto offers = offers_.find(Bytes{piece.of(offer.seen.value)});
      if (offers == offers_.end()) return false;
      const auto same_step = std::ranges::equal_range(offers->second, offer.seen.step, {},
                                                      [](const Offer& each) { return each.seen.step; });
      found = found || std::ranges::any_of(same_step, [](const Offer& each) {
                return !each.seen.is_in_header() && names_a_handle(each.seen.label());
              });
      return false;
    });
    return found;
  }

  /// Whether a request has a value where one would name a thing: in a path, as an id, or as a bare argument.
  static bool names_a_thing(const Sighting& sent) {
    return sent.field.name == "path" || names_a_handle(sent.label()) || sent.is_bare();
  }

  /// A short id is followed only if both sides speak of the same kind of thing: `POST /orders` gave `id`, and
  /// now comes `/orders/1` or `order_id`. The latest that is not merely listed wins.
  Offer* fitting_offer(std::vector<Offer>& offers, const Sighting& sent) const {
    if (!names_a_thing(sent)) return nullptr;
    const std::string noun = sent.noun();
    for (std::size_t back = 1; back <= std::min(offers.size(), most_candidates); ++back) {
      Offer& offer = offers[offers.size() - back];
      const bool is_near = session_of(offer.seen) + 1 >= session_of(sent);
      if (!offer.seen.is_listed() && (noun.empty() ? is_near : offer.seen.noun() == noun)) return &offer;
    }
    return nullptr;
  }

  bool use(Offer& offer, const Sighting& sent) {
    const Sighting& heard = offer.seen;
    const bool is_handle =
        names_a_handle(heard.label()) || pairs_messages(heard) || looks_random(heard.value);
    // A word in a list, such as the name of a product, would change with the list's order.
    if (heard.is_listed() && !is_handle) return false;
    // A cookie may hold the user's name, but the client did not learn that from it.
    if (heard.field.name.starts_with("header set-cookie") && !sent.is_in_header() &&
        !looks_random(heard.value))
      return false;
    if (!offer.issued) {
      const std::optional<Save> save = save_for(heard);
      if (!save) return false;
      offer.issued = issued_.size();
      issued_.push_back(
          {heard.step, heard.conversation, heard.value, *save, !is_handle || heard.is_listed()});
    }
    issued_[*offer.issued].uses.push_back({sent.conversation, sent.wire, sent.coding});
    return true;
  }

  const History& history_;
  std::unordered_set<Bytes> ever_sent_;
  std::unordered_set<Bytes> clients_own_;  ///< Sent before the server had said them.
  std::unordered_set<Bytes> asked_;        ///< What this step names. A reply that repeats it issues nothing.
  std::unordered_map<Bytes, std::vector<Offer>> offers_;
  std::set<Pairing> unanswered_;   ///< The client's own ids, until the server repeats them.
  std::map<Pairing, Offer> owed_;  ///< The server's, until the client does.
  std::vector<Issued> issued_;
};

}  // namespace

std::vector<Issued> follow_values(const History& history) { return Follower{history}.follow(); }

}  // namespace wireprobe::recorder
