#include "diff/classify/binary_hunks.hpp"

#include <algorithm>
#include <array>
#include <cstdint>
#include <cstring>

namespace wireprobe {
namespace {

constexpr std::size_t most_hunks = 1000;
/// So many equal bytes show that the strings are in step again.
constexpr std::size_t anchor_size = sizeof(std::uint64_t);
/// Up to this size, the best alignment is searched for, in quadratic time.
constexpr std::size_t largest_exact = 96;
constexpr std::size_t memcmp_block = 4096;

std::size_t common_head(std::string_view left, std::string_view right) {
  std::size_t size = 0;
  const std::size_t shared = std::min(left.size(), right.size());
  for (const std::size_t step : {memcmp_block, std::size_t{1}}) {
    while (size + step <= shared && std::memcmp(&left[size], &right[size], step) == 0) size += step;
  }
  return size;
}

std::size_t common_tail(std::string_view left, std::string_view right) {
  std::size_t size = 0;
  const std::size_t shared = std::min(left.size(), right.size());
  for (const std::size_t step : {memcmp_block, std::size_t{1}}) {
    while (size + step <= shared &&
           std::memcmp(&left[left.size() - size - step], &right[right.size() - size - step], step) == 0)
      size += step;
  }
  return size;
}

std::uint64_t anchor_at(std::string_view bytes, std::size_t at) {
  std::uint64_t anchor = 0;
  std::memcpy(&anchor, bytes.data() + at, anchor_size);
  return anchor;
}

/// How many bytes to pass over in each string.
struct Skip {
  std::size_t left = 0;
  std::size_t right = 0;

  /// Fields keep their places more often than not, so a shift counts for more than a change.
  std::size_t cost() const { return 3 * std::max(left, right) - 2 * std::min(left, right); }
};

/// The cheapest way to an anchor that both have, or else to their ends. It looks at a window that grows, so
/// its time is in proportion to what it skips.
Skip skip_to_anchor(std::string_view left, std::string_view right) {
  constexpr std::size_t slot_bits = 12;
  constexpr std::size_t anchors_kept = 512;
  const auto slot_of = [](std::uint64_t anchor) { return anchor * 0x9e3779b97f4a7c15 >> (64 - slot_bits); };
  const Skip to_the_ends{left.size(), right.size()};
  for (std::size_t window = anchors_kept / 8;; window *= 8) {
    const std::string_view ours = left.substr(0, window + anchor_size);
    const std::string_view theirs = right.substr(0, window + anchor_size);
    std::vector<std::size_t> places(1 << slot_bits, Bytes::npos);
    const std::size_t stride = std::max<std::size_t>(ours.size() / anchors_kept, 1);
    for (std::size_t at = 0; at + anchor_size <= ours.size(); at += stride) {
      std::size_t& place = places[slot_of(anchor_at(ours, at))];
      place = std::min(place, at);
    }
    Skip best = to_the_ends;
    bool is_found = false;
    for (std::size_t at = 0; at + anchor_size <= theirs.size() && at < best.cost(); ++at) {
      const std::uint64_t anchor = anchor_at(theirs, at);
      for (const std::size_t place : {at, places[slot_of(anchor)]}) {
        const bool matches =
            place < ours.size() && place + anchor_size <= ours.size() && anchor_at(ours, place) == anchor;
        if (!matches || Skip{place, at}.cost() >= best.cost()) continue;
        best = {place, at};
        is_found = true;
      }
    }
    if (is_found || window >= std::max(left.size(), right.size())) return best;
  }
}

class Aligner {
 public:
  Aligner(std::string_view left, std::string_view right) : left_(left), right_(right) {}

  std::vector<Hunk> run() {
    Hunk rest = trimmed({{0, left_.size()}, {0, right_.size()}});
    while (!is_small(rest) && hunks_.size() < most_hunks) {
      const Skip skip = skip_to_anchor(rest.left.of(left_), rest.right.of(right_));
      const std::size_t left_end = rest.left.begin + skip.left;
      const std::size_t right_end = rest.right.begin + skip.right;
      refine(trimmed({{rest.left.begin, left_end}, {rest.right.begin, right_end}}));
      rest = trimmed({{left_end, rest.left.end}, {right_end, rest.right.end}});
    }
    refine(rest);
    return std::move(hunks_);
  }

 private:
  static bool is_small(const Hunk& hunk) {
    const std::size_t shorter = std::min(hunk.left.size(), hunk.right.size());
    return shorter == 0 || std::max(hunk.left.size(), hunk.right.size()) <= largest_exact;
  }

  Hunk trimmed(Hunk hunk) const {
    const std::size_t head = common_head(hunk.left.of(left_), hunk.right.of(right_));
    hunk.left.begin += head;
    hunk.right.begin += head;
    const std::size_t tail = common_tail(hunk.left.of(left_), hunk.right.of(right_));
    hunk.left.end -= tail;
    hunk.right.end -= tail;
    return hunk;
  }

  void add(const Hunk& hunk) {
    if (hunks_.empty() || hunks_.back().left.end != hunk.left.begin) return hunks_.push_back(hunk);
    hunks_.back().left.end = hunk.left.end;
    hunks_.back().right.end = hunk.right.end;
  }

  void refine(const Hunk& hunk) {
    if (hunk.left.size() == 0 && hunk.right.size() == 0) return;
    if (hunk.left.size() == 0 || hunk.right.size() == 0) return add(hunk);
    if (is_small(hunk)) return align_exactly(hunk);
    if (hunk.left.size() != hunk.right.size()) return add(hunk);
    for (std::size_t at = 0; at < hunk.left.size(); ++at) {
      const std::size_t left = hunk.left.begin + at;
      const std::size_t right = hunk.right.begin + at;
      if (hunks_.size() >= most_hunks) return add({{left, hunk.left.end}, {right, hunk.right.end}});
      if (left_[left] != right_[right]) add({{left, left + 1}, {right, right + 1}});
    }
  }

  /// An edit distance in which to start a shift costs more than to go on with one (Gotoh, 1982).
  void align_exactly(const Hunk& hunk) {
    enum Move : std::uint8_t { both, left_only, right_only };
    constexpr int change_cost = 2;
    constexpr int shift_cost = 5;
    constexpr int impossible = 1 << 20;
    const std::string_view left = hunk.left.of(left_);
    const std::string_view right = hunk.right.of(right_);
    // The cost of all that is left from a row and column, for each move that may have led there.
    std::vector costs(left.size() + 1, std::vector<std::array<int, 3>>(right.size() + 1));
    const auto choices = [&](std::size_t row, std::size_t column, Move last) {
      std::array cost{impossible, impossible, impossible};
      const bool has_left = row < left.size();
      const bool has_right = column < right.size();
      if (has_left && has_right)
        cost[both] = costs[row + 1][column + 1][both] + (left[row] == right[column] ? 0 : change_cost);
      if (has_left)
        cost[left_only] = costs[row + 1][column][left_only] + (last == left_only ? 1 : shift_cost);
      if (has_right)
        cost[right_only] = costs[row][column + 1][right_only] + (last == right_only ? 1 : shift_cost);
      return cost;
    };
    for (std::size_t row = left.size() + 1; row-- > 0;) {
      for (std::size_t column = right.size() + (row < left.size() ? 1 : 0); column-- > 0;) {
        for (const Move last : {both, left_only, right_only})
          costs[row][column][last] = std::ranges::min(choices(row, column, last));
      }
    }
    Move move = both;
    for (std::size_t row = 0, column = 0; row < left.size() || column < right.size();) {
      const auto cost = choices(row, column, move);
      move = static_cast<Move>(std::ranges::min_element(cost) - cost.begin());
      const Hunk step{{hunk.left.begin + row, hunk.left.begin + row + (move == right_only ? 0 : 1)},
                      {hunk.right.begin + column, hunk.right.begin + column + (move == left_only ? 0 : 1)}};
      if (step.left.of(left_) != step.right.of(right_)) add(step);
      row += step.left.size();
      column += step.right.size();
    }
  }

  std::string_view left_;
  std::string_view right_;
  std::vector<Hunk> hunks_;
};

}  // namespace

std::vector<Hunk> hunks_between(std::string_view left, std::string_view right) {
  return Aligner(left, right).run();
}

}  // namespace wireprobe
