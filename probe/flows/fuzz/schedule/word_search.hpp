#pragma once

#include <optional>
#include <set>
#include <vector>

#include "probe/flows/fuzz/operators/operators.hpp"
#include "probe/flows/fuzz/trials/trial.hpp"

namespace wireprobe {

/// Finds the words that a server knows. A slot is a place where an edit puts `unknown_word`, such as a new
/// key with the value 1. A server knows a word if it answers that otherwise than `unknown_word` in the same
/// slot.
class WordSearch {
 public:
  explicit WordSearch(std::vector<Bytes> words) : words_(std::move(words)) {}

  void add_slots(const FuzzCase& seed, std::size_t step, const Repertoire& repertoire);

  /// Call it once all slots are in. It gives the case of each slot, which must be heard before next() is.
  std::vector<FuzzCase> start();

  bool is_done() const { return done_ == order_.size(); }
  FuzzCase next();
  void skip() { ++done_; }

  /// The step that holds the trial's word, if a server has just shown that it knows the word there.
  std::optional<std::size_t> hear(const Trial& trial);

 private:
  struct Slot {
    FuzzCase input;
    std::size_t step = 0;
    std::vector<Answer> unknown;  ///< [server]: to `unknown_word`.
  };
  struct Attempt {
    std::size_t due = 0;
    std::size_t word = 0;
    std::size_t slot = 0;

    auto operator<=>(const Attempt&) const = default;
  };

  std::vector<Bytes> words_;
  std::vector<Slot> slots_;
  std::set<Bytes> requests_;  ///< Of the slots.
  std::vector<Attempt> order_;
  std::size_t done_ = 0;
  std::set<Bytes> known_;
};

}  // namespace wireprobe
