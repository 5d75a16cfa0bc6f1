#include "diff/classify/align.hpp"

#include "probe/model/ascii.hpp"
#include "probe/protocol/values.hpp"

namespace wireprobe::classify {
namespace {

constexpr std::size_t unmatched = Bytes::npos;

/// What a message is, in several degrees of detail.
struct Profile {
  std::string_view type;
  std::size_t sort = 0;
  std::size_t value = 0;
  std::vector<std::size_t> fields;  ///< The first few.

  explicit Profile(const Message& message)
      : type(class_of(message).first), sort(sort_of(message)), value(value_hash(message.root)) {
    for (const Node& child : message.top().children) {
      if (fields.size() < 8) fields.push_back(value_hash(child));
    }
  }

  /// 0 for messages that have nothing to do with each other.
  std::size_t likeness(const Profile& other) const {
    if (value == other.value) return 20;
    if (sort != other.sort) return !type.empty() && type == other.type ? 1 : 0;
    return 2 + std::ranges::count_if(
                   fields, [&](std::size_t field) { return std::ranges::count(other.fields, field) > 0; });
  }
};
using Profiles = std::vector<Profile>;

Profiles profiles_of(const Sequence& sequence) {
  Profiles profiles;
  profiles.reserve(sequence.size());
  for (const Message* message : sequence) profiles.emplace_back(*message);
  return profiles;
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

/// The column of each message of a sequence. Those that match none of the pivot's get new ones.
std::vector<std::size_t> columns_for(const Sequence& pivot, const Sequence& own, std::size_t& column_count) {
  const auto same_type = [](const Message* left, const Message* right) {
    return class_of(*left).first == class_of(*right).first;
  };
  auto columns = std::ranges::equal(own, pivot, same_type) ? indexes_below(own.size())
                                                           : match(profiles_of(pivot), profiles_of(own));
  for (std::size_t index = 0; index < own.size(); ++index) {
    if (columns[index] == unmatched || class_of(*own[index]) != class_of(*pivot[columns[index]]))
      columns[index] = column_count++;
  }
  return columns;
}

}  // namespace

bool has_type(const Message& message) { return message.root.meaning && !message.root.is_leaf(); }

std::pair<std::string_view, Outcome> class_of(const Message& message) {
  if (has_type(message)) return {message.root.type, Outcome::other};
  // {"ok":true} and {"n":1} differ in their fields, not in their outcome.
  return {{}, message.outcome == Outcome::other ? Outcome::success : message.outcome};
}

std::size_t sort_of(const Message& message) {
  const std::hash<std::string_view> hash;
  const Node& top = message.top();
  std::size_t sort = hash(top.type) + static_cast<std::size_t>(message.outcome);
  for (const Node& child : top.children) sort += top.form == Node::Form::members ? hash(child.key) : 0;
  const bool has_keyword = top.form == Node::Form::words && !top.children.empty() &&
                           std::ranges::none_of(top.children[0].raw(), is_digit);
  return has_keyword ? sort + value_hash(top.children[0]) : sort;
}

Alignment align(const std::vector<Sequence>& sequences) {
  Alignment alignment;
  alignment.classes = partition_by(sequences, [](const Sequence& sequence) {
    std::vector<std::pair<std::string_view, Outcome>> classes;
    classes.reserve(sequence.size());
    for (const Message* message : sequence) classes.push_back(class_of(*message));
    return classes;
  });
  const Sequence& pivot = *std::ranges::max_element(sequences, {}, &Sequence::size);
  std::size_t column_count = pivot.size();
  std::vector<std::vector<std::size_t>> columns_by_class;
  for (std::size_t sample = 0; sample < sequences.size(); ++sample) {
    const auto own_class = static_cast<std::size_t>(alignment.classes[sample]);
    if (own_class == columns_by_class.size())
      columns_by_class.push_back(columns_for(pivot, sequences[sample], column_count));
    alignment.columns.resize(column_count);
    for (std::size_t index = 0; index < sequences[sample].size(); ++index) {
      const Message* message = sequences[sample][index];
      alignment.columns[columns_by_class[own_class][index]].push_back({sample, message, &message->root});
    }
  }
  return alignment;
}

}  // namespace wireprobe::classify
