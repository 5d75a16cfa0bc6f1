#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "probe/model/basics.hpp"

namespace wireprobe {

/// How soon an operator is tried. The value is what one more use of it costs in the schedule.
enum class Rank { telling = 1, ordinary = 3, rare = 9 };

/// One change to one message.
struct Edit {
  std::string name;  ///< The operator, such as "fraction". It goes into the name of the probe.
  Rank rank = Rank::ordinary;
  Bytes place;  ///< The key, header or word that it concerns, if any.
  Span span;
  Bytes text;                      ///< Replaces `span`.
  std::size_t repeat = 1;          ///< Of `text`.
  std::optional<std::size_t> cut;  ///< Cut the write this far into the new text.
};

/// An operator that needs nothing but a place for its text.
struct Insertion {
  std::string_view name;
  Rank rank;
  std::string_view text;
};

/// Collects the edits for one place in a message.
struct EditSite {
  std::vector<Edit>& edits;
  Bytes place;

  Edit& replace(std::string_view name, Rank rank, Span span, std::string_view text) const {
    return edits.emplace_back(Edit{std::string(name), rank, place, span, Bytes(text)});
  }
  Edit& insert(std::string_view name, Rank rank, std::size_t at, std::string_view text) const {
    return replace(name, rank, {at, at}, text);
  }
  /// Exchanges two parts of `message`, of which `first` comes first.
  void swap(std::string_view name, Rank rank, std::string_view message, Span first, Span second) const;
  /// Pads `span` with `filler` at its end, to each of the lengths around the powers of two.
  void lengthen(std::string_view name, Span span, char filler = 'a') const;
  /// The operators for any run of text that is not quoted or escaped: case, blanks, odd bytes, length.
  void vary_text(std::string_view prefix, std::string_view message, Span span) const;
  /// Other numbers, and other spellings of the one at `span`.
  void vary_number(std::string_view message, Span span) const;
};

/// The message with `span` replaced. A length field that counts these bytes is kept right.
Bytes replaced(std::string_view message, Span span, std::string_view text);
Bytes edited(std::string_view message, const Edit& edit);

/// The offset at which the edit's text starts in edited(message, edit).
std::size_t edited_offset(std::string_view message, const Edit& edit);

}  // namespace wireprobe
