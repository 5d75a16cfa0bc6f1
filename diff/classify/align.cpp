#include "diff/classify/align.hpp"

#include <deque>
#include <unordered_map>

#include "probe/model/ascii.hpp"
#include "probe/protocol/values.hpp"

namespace wireprobe {
namespace {

using Sequence = std::vector<const Message*>;
constexpr std::size_t unmatched = Bytes::npos;

/// Success is told from what has no outcome only by its fields.
Outcome class_of(const Message& message) {
  return message.outcome == Outcome::other ? Outcome::success : message.outcome;
}

std::vector<Outcome> outcomes_of(const Sequence& sequence) {
  std::vector<Outcome> outcomes;
  outcomes.reserve(sequence.size());
  for (const Message* message : sequence) outcomes.push_back(class_of(*message));
  return outcomes;
}

/// The node whose children are a message's fields.
const Node& top_of(const Message& message) {
  const bool is_wrapped = message.format == Protocol::json && !message.root.children.empty();
  return is_wrapped ? message.root.children[0] : message.root;
}

/// What a message is, in three degrees of detail.
struct Profile {
  std::size_t sort = 0;  ///< Its format, outcome and keys, or its first word.
  std::size_t value = 0;
  std::vector<std::size_t> fields;  ///< The first few.

  explicit Profile(const Message& message) : value(value_hash(message.root)) {
    const std::hash<std::string_view> hash;
    const Node& top = top_of(message);
    sort = hash(top.type) + static_cast<std::size_t>(message.outcome);
    for (const Node& child : top.children) {
      if (top.form == Node::Form::members) sort += hash(child.key);
      if (fields.size() < 8) fields.push_back(value_hash(child));
    }
    const bool has_keyword = top.form == Node::Form::words && !top.children.empty() &&
                             std::ranges::none_of(top.children[0].raw(), is_digit);
    if (has_keyword) sort += fields[0];
  }

  /// 0 for messages that have nothing to do with each other.
  std::size_t likeness(const Profile& other) const {
    if (value == other.value) return 20;
    const auto shared = std::ranges::count_if(
        fields, [&](std::size_t field) { return std::ranges::count(other.fields, field) > 0; });
    return sort == other.sort ? 1 + shared : 0;
  }
};
using Profiles = std::vector<Profile>;

Profiles profiles_of(const Sequence& sequence) {
  Profiles profiles;
  profiles.reserve(sequence.size());
  for (const Message* message : sequence) profiles.emplace_back(*message);
  return profiles;
}

/// For each message of `model`, the index of the same in `own`, if `own` has them all in another order.
std::optional<std::vector<std::size_t>> reordering(const Profiles& model, const Profiles& own) {
  std::vector<std::size_t> found(model.size(), unmatched);
  std::vector<bool> taken(own.size());
  const auto pair_by = [&](std::size_t Profile::* detail) {
    std::unordered_map<std::size_t, std::deque<std::size_t>> free;
    for (std::size_t index = 0; index < own.size(); ++index) {
      if (!taken[index]) free[own[index].*detail].push_back(index);
    }
    for (std::size_t index = 0; index < model.size(); ++index) {
      auto& candidates = free[model[index].*detail];
      if (found[index] != unmatched || candidates.empty()) continue;
      found[index] = candidates.front();
      taken[found[index]] = true;
      candidates.pop_front();
    }
    return std::ranges::count(found, unmatched) == 0;
  };
  // Messages of one sort in one order, but with other values, are more likely wrong than swapped.
  const bool is_whole =
      pair_by(&Profile::value) ||
      (!std::ranges::equal(model, own, {}, &Profile::sort, &Profile::sort) && pair_by(&Profile::sort));
  return is_whole && !std::ranges::is_sorted(found) ? std::optional(found) : std::nullopt;
}

void restore_order(std::vector<Sequence>& sequences) {
  std::vector<std::pair<std::size_t, Profiles>> models;
  for (std::size_t voice = 0; voice < sequences.size(); ++voice) {
    Sequence& sequence = sequences[voice];
    if (sequence.size() < 2) continue;
    Profiles own = profiles_of(sequence);
    const auto follows = [&](const auto& model) {
      if (model.second.size() != own.size()) return false;
      if (std::ranges::equal(model.second, own, {}, &Profile::value, &Profile::value)) return true;
      const auto order = reordering(model.second, own);
      if (!order) return false;
      Sequence restored;
      bool same_messages = true;
      for (const std::size_t index : *order) {
        same_messages = same_messages && own[index].value == model.second[restored.size()].value;
        restored.push_back(sequence[index]);
      }
      // That another request failed is not a matter of order.
      if (!same_messages && outcomes_of(sequence) != outcomes_of(sequences[model.first])) return false;
      sequence = std::move(restored);
      return true;
    };
    if (std::ranges::none_of(models, follows)) models.emplace_back(voice, std::move(own));
  }
}

/// For each message of `own`, the one of the longer `pivot` that it is most like, keeping their order.
std::vector<std::size_t> match(const Profiles& pivot, const Profiles& own) {
  std::vector<std::size_t> found(own.size(), unmatched);
  std::size_t start = 0;
  std::size_t rows = own.size();
  std::size_t columns = pivot.size();
  for (; start < rows && own[start].value == pivot[start].value; ++start) found[start] = start;
  for (; rows > start && own[rows - 1].value == pivot[columns - 1].value; --rows) found[rows - 1] = --columns;
  rows -= start;
  columns -= start;
  // The rest takes quadratic time. Left unmatched, it belongs to the `reply` finding.
  if (rows * columns > 40'000) return found;
  std::vector best(rows + 1, std::vector<std::size_t>(columns + 1));
  const auto paired = [&](std::size_t row, std::size_t column) {
    const std::size_t likeness = own[start + row].likeness(pivot[start + column]);
    return likeness == 0 ? 0 : likeness + best[row + 1][column + 1];
  };
  for (std::size_t row = rows; row-- > 0;) {
    for (std::size_t column = columns; column-- > 0;) {
      best[row][column] = std::max({paired(row, column), best[row + 1][column], best[row][column + 1]});
    }
  }
  for (std::size_t row = 0, column = 0; best[row][column] > 0;) {
    if (best[row][column] == paired(row, column)) {
      found[start + row++] = start + column++;
    } else {
      ++(best[row][column] == best[row + 1][column] ? row : column);
    }
  }
  return found;
}

/// The column of each message of a class's sequence. Those that match none of the pivot's get new ones.
std::vector<std::size_t> columns_for(const Sequence& pivot, const Sequence& own, std::size_t& column_count) {
  auto columns =
      own.size() == pivot.size() ? indexes_below(own.size()) : match(profiles_of(pivot), profiles_of(own));
  for (std::size_t index = 0; index < own.size(); ++index) {
    if (columns[index] == unmatched || class_of(*own[index]) != class_of(*pivot[columns[index]])) {
      columns[index] = column_count++;
    }
  }
  return columns;
}

}  // namespace

Alignment align(const std::vector<Voice>& voices) {
  Alignment alignment;
  auto& sequences = alignment.sequences;
  sequences.reserve(voices.size());
  for (const Voice& voice : voices) {
    Sequence& sequence = sequences.emplace_back();
    for (const Message& message : voice.reply->messages) sequence.push_back(&message);
  }
  restore_order(sequences);
  alignment.classes = partition_by(sequences, outcomes_of);

  const Sequence& pivot = *std::ranges::max_element(sequences, {}, &Sequence::size);
  std::size_t column_count = pivot.size();
  std::vector<std::vector<std::size_t>> columns_by_class;
  for (std::size_t voice = 0; voice < voices.size(); ++voice) {
    const auto own_class = static_cast<std::size_t>(alignment.classes[voice]);
    if (own_class == columns_by_class.size())
      columns_by_class.push_back(columns_for(pivot, sequences[voice], column_count));
    alignment.columns.resize(column_count);
    for (std::size_t index = 0; index < sequences[voice].size(); ++index) {
      const Message* message = sequences[voice][index];
      alignment.columns[columns_by_class[own_class][index]].push_back({voice, message, &message->root});
    }
  }
  return alignment;
}

}  // namespace wireprobe
