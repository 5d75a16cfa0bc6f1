#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "probe/protocol/tree.hpp"

// What `fuzz` may do to a request. It varies any field by itself; a protocol's edits.cpp adds what only that
// syntax has, such as a folded header.

namespace wireprobe {

/// No server knows this word. Wherever an edit puts it, `fuzz` also tries words that one may know.
constexpr std::string_view unknown_word = "nosuch";

/// How soon an operator is tried. The value is what one more use of it costs in the schedule.
enum class Rank { telling = 1, ordinary = 3, rare = 9 };

/// The family of an operator that tests a parser, so that its place does not matter.
constexpr std::string_view anywhere = "anywhere";
constexpr std::string_view duplicate_key = "duplicate key";
constexpr std::string_view several_in_one_write = "several in one write";

struct Operator {
  std::string name;  ///< Such as "fraction". It goes into the name of the probe.
  Rank rank = Rank::ordinary;
  Bytes place;   ///< The key, header or word that it concerns, if any.
  Bytes family;  ///< Shared by operators that would expose the same fault. Empty if there are none.

  /// Equal for two uses that would expose the same fault.
  Bytes cause() const { return family.empty() ? name + " " + place : family == anywhere ? name : family; }
};

struct KeySwap {
  Bytes real;
  Bytes lookalike;
};

/// One change to one payload. It refers to the payload's dissection.
struct Edit {
  Operator what;
  const Message* message = nullptr;  ///< Whose lengths are kept right; or null.
  const Source* source = nullptr;
  Span span;
  Bytes text;                      ///< Replaces `span`.
  std::size_t repeat = 1;          ///< Of `text`.
  std::optional<std::size_t> cut;  ///< Cut the write this far into the new text.
  std::function<Bytes()> make;     ///< Gives the result, where that is more than a replacement.
  std::optional<KeySwap> swap;
  bool respells = false;  ///< The result is the same request in another syntax, and worth fuzzing too.

  Bytes whole_text() const;
  /// The whole payload.
  Bytes result() const;
};

/// An operator that needs nothing but a place for its text.
struct Insertion {
  std::string_view name;
  Rank rank;
  std::string_view text;
};

/// A part of one of a message's sources.
struct Region {
  const Source* source = nullptr;
  Span span;

  /// Whether it holds these bytes, or the coded ones that they came out of.
  bool holds(const Source* inner, Span part) const;
};

/// The edits of one payload.
struct Edits {
  std::vector<Edit> list;
  std::vector<Region> claimed;  ///< A protocol has varied the fields in these, so nothing else need.
  std::string_view eol;
  std::string_view reply_protocol;  ///< What the servers answer in, if that is known.
};

/// Adds the edits for one place in a message.
struct EditSite {
  Edits& edits;
  const Message* message;
  const Source* source;
  Bytes place;
  Bytes family;

  std::string_view bytes() const { return source->bytes(); }
  EditSite at(std::string_view other_place) const { return {edits, message, source, Bytes(other_place)}; }
  EditSite as(std::string_view other_family) const {
    return {edits, message, source, place, Bytes(other_family)};
  }
  EditSite in(const Source* other) const { return {edits, message, other, place, family}; }
  void claim(Span span) const { edits.claimed.push_back({source, span}); }

  Edit& replace(std::string_view name, Rank rank, Span span, std::string_view text) const;
  Edit& insert(std::string_view name, Rank rank, std::size_t offset, std::string_view text) const {
    return replace(name, rank, {offset, offset}, text);
  }
  void replace_with_each(std::span<const Insertion> table, Span span) const;
  void insert_each(std::span<const Insertion> table, std::size_t offset) const {
    replace_with_each(table, {offset, offset});
  }
  /// For shrinking.
  void reduce(Span span, std::string_view text = {}) const { replace("", Rank::ordinary, span, text); }
  /// `first` comes first.
  void exchange(std::string_view name, Rank rank, Span first, Span second) const;

  /// Pads `span` at its end, to each of the lengths around the powers of two.
  void lengthen(std::string_view name, Span span, char filler = 'a') const;
  /// Case, blanks, odd bytes and length, for any run of text.
  void vary_text(Span span) const;
  /// Other numbers, and other spellings of this one.
  void vary_number(Span span) const;
  /// One of those two, for a value whose type is not marked.
  void vary_value(Span span) const;
  /// Keys that read as this one but are other bytes. There must be an edit named "missing" for it too.
  void vary_key(Span key, Span value) const;
};

/// "false" for "true" and the reverse.
std::optional<Bytes> opposite_flag(std::string_view value);

/// Where a message's content is: in what it decodes to, if anything, and else on the wire.
std::vector<Region> content_of(const Message& message);

/// Ranges to try leaving out of a sequence of `size` things: all of it, then halves, quarters and so on down
/// to single things, or until there are `most` ranges.
std::vector<Span> halving_ranges(std::size_t size, std::size_t most = 128);

}  // namespace wireprobe
