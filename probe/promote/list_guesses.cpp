#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <span>

#include "probe/model/regex.hpp"
#include "probe/promote/guesses.hpp"
#include "probe/promote/locate.hpp"

namespace wireprobe {
namespace {

using runtime::Texts;

constexpr std::size_t most_items = 24;

/// Readings that give one short piece for each item, by which it can be told from the others.
Readings identities(const Sample& sample, const Reading& items, bool are_messages) {
  Readings readings{items.then("json_text"), items.then("resp_text")};
  for (const Bytes& key : items(sample).nth(0).json_keys().pieces) {
    readings.insert(readings.begin() + 1, items.then("json_key", {key}).then("json_text"));
    readings.push_back(items.then("json_key", {key}));
  }
  const Readings starts{items.then("http_status"), items.then("extract", {Pattern{R"(^[A-Za-z][\w-]+)"}}),
                        items.then("bytes_at", {0.0, 1.0})};
  readings.insert(are_messages ? readings.begin() : readings.end(), starts.begin(), starts.end());
  // The whole of an item would take in its spacing and all its other fields.
  if (!are_messages && items(sample).none_match(R"(^[\[{])"))
    readings.insert(readings.end() - std::ssize(starts), items);
  std::erase_if(readings, [&](const Reading& each) {
    const Found found = each(sample);
    return found.pieces.size() != items(sample).pieces.size() || !found.sizes().between(1, 80);
  });
  return readings;
}

/// Texts that each server has once, in the order of the right one, from where the wrong one departs from it.
Texts landmarks_in_order(const std::vector<const Node*>& items, const Bytes& right, const Bytes& wrong) {
  Texts landmarks;
  const auto pattern_of = [](std::string_view text) { return "(?i)" + Regex::quote(text); };
  for (const Node* item : items) {
    for (const std::string_view landmark : landmarks_of(*item)) {
      const auto is_once_in = [&](const Bytes& text) {
        return runtime::find_all(text, pattern_of(landmark)).size() == 1;
      };
      if (!is_once_in(right) || !is_once_in(wrong)) continue;
      landmarks.emplace_back(landmark);
      break;
    }
  }
  const auto turn = std::ranges::is_sorted_until(
      landmarks, {}, [&](const Bytes& each) { return Regex{pattern_of(each)}.search(wrong)->whole.begin; });
  if (landmarks.size() <= most_items || turn == landmarks.end()) return landmarks;
  return {turn - 1, turn + 1};
}

Conditions order_guesses(const Rivalry& rivalry, const Reading& reading, const Node* node,
                         const Readings& identities) {
  const Sample& right = rivalry.right[0];
  const Sample& wrong = rivalry.wrong[0];
  Conditions conditions;
  for (const Reading& identity : identities) {
    const Texts own = identity(right).pieces;
    if (own.size() <= most_items && std::ranges::is_permutation(own, identity(wrong).pieces))
      conditions.push_back(equality(identity, own, rivalry.subject));
  }
  std::vector<const Node*> items;
  for (const Message& message :
       node == nullptr ? std::span{right.tree->messages} : std::span<const Message>{})
    items.push_back(&message.root);
  for (const Node& child : node != nullptr ? std::span{node->children} : std::span<const Node>{})
    items.push_back(&child);
  items.resize(std::min<std::size_t>(items.size(), 500));
  Texts landmarks =
      landmarks_in_order(items, reading(right).merged().pieces[0], reading(wrong).merged().pieces[0]);
  const Readings cuts = item_readings(right, reading, node);
  if (landmarks.size() < 2 && !cuts.empty() && cuts[0](right).sizes().between(0, 200) &&
      items.size() <= most_items)
    conditions.push_back(equality(cuts[0], cuts[0](right).pieces, rivalry.subject));
  if (landmarks.size() < 2) return conditions;
  Condition condition = equality(reading, landmarks, rivalry.subject);
  std::ranges::transform(landmarks, landmarks.begin(), Regex::quote);
  condition.predicate = {"all_match", {Pattern{fmt::format("{}", fmt::join(landmarks, R"([\s\S]*)"))}}};
  conditions.push_back(condition);
  std::get<Pattern>(condition.predicate.arguments[0]).text.insert(0, "(?i)");
  conditions.push_back(condition);
  return conditions;
}

}  // namespace

Conditions list_guesses(const Rivalry& rivalry, const Reading& reading, const Node* node, bool is_order) {
  const Sample& right = rivalry.right[0];
  const Readings cuts = item_readings(right, reading, node);
  Readings names;
  if (!reading(right).json_keys().are() && node != nullptr) names = {reading.then("json_keys")};
  for (const Reading& items : cuts) append(names, identities(right, items, node == nullptr));
  if (is_order) return rivalry.wrong.empty() ? Conditions{} : order_guesses(rivalry, reading, node, names);

  const auto count = [&](const Reading& items, std::string_view what) {
    const std::size_t number = items(right).pieces.size();
    return Condition{items.then("counted"),
                     {"are", {std::to_string(number)}},
                     fmt::format("{} to have {}{}", rivalry.subject,
                                 count_of(number, node != nullptr ? "item" : "message"), what)};
  };
  Conditions conditions;
  for (const Reading& items : cuts) conditions.push_back(count(items, ""));
  Conditions members;
  for (const Reading& identity : rivalry.wrong.empty() ? Readings{} : names) {
    for (const Bytes& member : identity(right).plus(identity(rivalry.wrong[0])).distinct().pieces) {
      if (members.size() < 500)
        members.push_back(count(identity.then("having", {Pattern{"^" + Regex::quote(member) + "$"}}),
                                " with " + cite(member)));
    }
  }
  // An extra binary message is told by its type, as another may be missing for another reason.
  const bool is_binary = !cuts.empty() && !cuts[0].calls.empty() && cuts[0].calls.back().name == "records";
  conditions.insert(is_binary ? conditions.begin() : conditions.end(), members.begin(), members.end());
  return conditions;
}

}  // namespace wireprobe
