#pragma once

#include <algorithm>
#include <functional>
#include <numeric>
#include <span>
#include <type_traits>
#include <vector>

#include "probe/model/basics.hpp"

namespace wireprobe {

/// The group of each member, numbered in order of appearance, or `abstains`.
using Partition = std::vector<int>;
constexpr int abstains = -1;

/// Numbers the keys so that equal ones get the same number.
template <typename Items, typename KeyOf>
Partition partition_by(const Items& items, KeyOf key_of) {
  std::vector<std::decay_t<std::invoke_result_t<KeyOf, decltype(*items.begin())>>> keys;
  Partition groups;
  groups.reserve(items.size());
  for (const auto& item : items) {
    auto key = key_of(item);
    groups.push_back(static_cast<int>(std::find(keys.begin(), keys.end(), key) - keys.begin()));
    if (groups.back() == static_cast<int>(keys.size())) keys.push_back(std::move(key));
  }
  return groups;
}

inline std::vector<std::size_t> indexes_below(std::size_t count) {
  std::vector<std::size_t> indexes(count);
  std::iota(indexes.begin(), indexes.end(), 0);
  return indexes;
}

inline std::size_t group_count(const Partition& groups) {
  return groups.empty() ? 0 : *std::max_element(groups.begin(), groups.end()) + 1;
}

template <typename Item>
std::vector<std::vector<Item>> split(const std::vector<Item>& items, const Partition& groups) {
  std::vector<std::vector<Item>> parts(group_count(groups));
  for (std::size_t index = 0; index < items.size(); ++index) {
    if (groups[index] != abstains) parts[groups[index]].push_back(items[index]);
  }
  return parts;
}

template <typename Item, typename KeyOf>
std::vector<std::vector<Item>> split_by(const std::vector<Item>& items, KeyOf key_of) {
  return split(items, partition_by(items, key_of));
}

/// The items at these indexes.
template <typename Item>
std::vector<Item> permuted(const std::vector<Item>& items, const std::vector<std::size_t>& indexes) {
  std::vector<Item> chosen;
  chosen.reserve(indexes.size());
  for (const std::size_t index : indexes) chosen.push_back(items[index]);
  return chosen;
}

template <typename Items, typename KeyOf>
bool all_alike(const Items& items, KeyOf key_of) {
  if (items.size() < 2) return true;
  const auto& first = key_of(*items.begin());
  return std::all_of(items.begin() + 1, items.end(), [&](const auto& item) { return key_of(item) == first; });
}

/// What all of the sets have.
template <typename Set>
std::remove_const_t<Set> common_to(std::span<Set> sets) {
  auto common = sets.front();
  for (const Set& set : sets) {
    decltype(common) both;
    std::ranges::set_intersection(common, set, std::inserter(both, both.end()));
    common = std::move(both);
  }
  return common;
}

/// One partition that keeps apart all whom any of these keeps apart. Members that never met are put together
/// if their labels are equal.
Partition refine(std::span<const Partition> partitions, std::span<const Bytes> labels);

}  // namespace wireprobe
