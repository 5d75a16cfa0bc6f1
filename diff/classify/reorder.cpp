#include "diff/classify/reorder.hpp"

#include <unordered_map>

#include "probe/protocol/values.hpp"

namespace wireprobe::classify {
namespace {

using Hash = std::size_t;
using Hashes = std::vector<Hash>;
using Counts = std::unordered_map<Hash, std::size_t>;

Hash mix(Hash seed, Hash value) {
  seed = (seed ^ value) * 0x9e3779b97f4a7c15;
  return seed ^ seed >> 29;
}

/// A hash for each node's place in the element, and one for each leaf's place and value.
void add_features(const Node& node, Hash place, const NamedNodes& named, Hashes& features) {
  const std::hash<std::string_view> hash;
  const bool is_framing = node.follows == Node::Cause::body || node.follows == Node::Cause::coding;
  if (named.hides(node) || node.form == Node::Form::length || is_framing) return;
  place = mix(mix(place, hash(node.type)), hash(node.key));
  features.push_back(place);
  if (node.is_leaf()) return features.push_back(mix(place, hash(value_key(node))));
  const bool is_keyed = node.form == Node::Form::members || node.form == Node::Form::parts;
  const bool is_ordered = !is_keyed && named.unordering(node).empty();
  for (std::size_t index = 0; index < node.children.size(); ++index)
    add_features(node.children[index], is_ordered ? mix(place, index + 1) : place, named, features);
}

Counts counts_of(const Hashes& hashes) {
  Counts counts;
  for (const Hash hash : hashes) ++counts[hash];
  return counts;
}

/// Drops what `other` does not have just as often.
void keep_shared(Counts& shared, const Counts& other) {
  std::erase_if(shared, [&](const auto& item) {
    const auto found = other.find(item.first);
    return found == other.end() || found->second != item.second;
  });
}

Hashes sorted(Hashes hashes) {
  std::ranges::sort(hashes);
  return hashes;
}

class Reorderer {
 public:
  Reorderer(const Lists& lists, const noise::Sampling& sampling, const NamedNodes& named) {
    for (const auto& elements : lists) {
      List& list = lists_.emplace_back();
      for (const Node* element : elements) {
        add_features(*element, 0, named, list.features.emplace_back());
        for (const Hash feature : list.features.back()) ++list.counts[feature];
      }
    }
    for (const noise::ServerSamples& server : sampling) {
      Counts steady = lists_[server.range.begin].counts;
      for (const List& list : server.of(lists_)) keep_shared(steady, list.counts);
      for (std::size_t index = server.range.begin; index < server.range.end; ++index) {
        List& list = lists_[index];
        list.steady_keys = keys_of(list, steady);
        const Hashes& first = lists_[server.range.begin].steady_keys;
        list.is_shuffled = list.steady_keys != first && sorted(list.steady_keys) == sorted(first);
      }
    }
  }

  Hashes contents_of(std::size_t list) const { return sorted(lists_[list].steady_keys); }

  std::optional<Reordering> reorder(const std::vector<std::size_t>& chosen) const {
    const std::vector<Hashes> keys = shared_keys(chosen);
    Reordering found{.lists = chosen};
    found.orders = partition_by(indexes_below(chosen.size()), [&](std::size_t at) {
      Hashes order = keys[at];
      std::erase(order, 0);
      const List& list = lists_[chosen[at]];
      // Even the place of an element that only this server has can show that it shuffles.
      return std::pair{order, list.is_shuffled && order.size() < 2 ? list.steady_keys : Hashes{}};
    });
    found.is_shuffled =
        std::ranges::any_of(chosen, [&](std::size_t list) { return lists_[list].is_shuffled; });
    if (group_count(found.orders) < 2 && !found.is_shuffled) return std::nullopt;
    found.is_exact = all_alike(chosen, [&](std::size_t list) { return contents_of(list); });

    // The first list gives the order, unless that is itself a matter of luck.
    Counts rank;
    for (const Hash key : keys[0]) rank.try_emplace(key, found.is_shuffled ? key : rank.size());
    for (std::size_t at = 0; at < chosen.size(); ++at) {
      const std::size_t shared = keys[at].size() - std::ranges::count(keys[at], 0);
      // With too few in common to show an order, it is the others that moved.
      found.shared.push_back(shared < 2 ? keys[at].size() : shared);
      auto& indexes = found.indexes.emplace_back(indexes_below(keys[at].size()));
      std::ranges::stable_sort(indexes, {}, [&](std::size_t index) {
        const Hash key = keys[at][index];
        return std::tuple{key == 0, key == 0 ? 0 : rank[key],
                          found.is_shuffled ? lists_[chosen[at]].steady_keys[index] : 0};
      });
    }
    return found;
  }

 private:
  struct List {
    std::vector<Hashes> features;  ///< By element.
    Counts counts;
    Hashes steady_keys;        ///< By element: a hash of the features that its server always has.
    bool is_shuffled = false;  ///< It has the elements of its server's first list, in another order.
  };

  static Hashes keys_of(const List& list, const Counts& kept) {
    Hashes keys;
    keys.reserve(list.features.size());
    for (const Hashes& features : list.features) {
      Hash& key = keys.emplace_back();
      for (const Hash feature : features) key += kept.contains(feature) ? feature : 0;
    }
    return keys;
  }

  /// For each list and element, a hash of what tells it from others in all the lists; or 0 if it is not in
  /// all.
  std::vector<Hashes> shared_keys(const std::vector<std::size_t>& chosen) const {
    Counts shared = lists_[chosen[0]].counts;
    for (const std::size_t list : chosen) keep_shared(shared, lists_[list].counts);
    std::erase_if(shared, [&](const auto& item) { return item.second == lists_[chosen[0]].features.size(); });
    std::vector<Hashes> keys;
    keys.reserve(chosen.size());
    for (const std::size_t list : chosen) keys.push_back(keys_of(lists_[list], shared));
    Counts in_all = counts_of(keys[0]);
    for (const Hashes& own : keys) keep_shared(in_all, counts_of(own));
    for (Hashes& own : keys) std::ranges::replace_if(own, [&](Hash key) { return !in_all.contains(key); }, 0);
    return keys;
  }

  std::vector<List> lists_;
};

}  // namespace

std::vector<Reordering> reorderings(const Lists& lists, const noise::Sampling& sampling,
                                    const NamedNodes& named,
                                    const std::function<bool(const Reordering&)>& is_credible) {
  if (std::ranges::count_if(lists, [](const auto& list) { return list.size() > 1; }) < 2) return {};
  const auto values_of = [](const std::vector<const Node*>& list) {
    Hashes values;
    values.reserve(list.size());
    for (const Node* element : list) values.push_back(value_hash(*element));
    return values;
  };
  if (all_alike(lists, values_of)) return {};
  const Reorderer reorderer(lists, sampling, named);
  const auto all = indexes_below(lists.size());
  if (auto found = reorderer.reorder(all); found && (found->is_exact || is_credible(*found)))
    return {std::move(*found)};
  std::vector<Reordering> found;
  for (const auto& alike : split_by(all, [&](std::size_t list) { return reorderer.contents_of(list); })) {
    if (alike.size() < 2 || alike.size() == all.size()) continue;
    if (auto among = reorderer.reorder(alike)) found.push_back(std::move(*among));
  }
  return found;
}

}  // namespace wireprobe::classify
