#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "probe/model/basics.hpp"

namespace wireprobe::recorder {

/// Visits the text, and then ever smaller pieces of it that could be a value of their own: of "see
/// /a/b-1.json", also "see", "/a/b-1.json", "a", "b-1.json", "b-1" and "json". If `visit` returns true, it
/// gets nothing inside that piece.
void for_each_piece(std::string_view text, const std::function<bool(Span)>& visit);

/// `text`, with `with` in place of each `what`.
Bytes replace_all(Bytes text, std::string_view what, std::string_view with);

/// Where `value` stands in `text`. A short one counts only as a word of its own.
std::vector<Span> places_of(std::string_view value, std::string_view text);

/// The words of a name or a path, in lower case: "order" and "id" of "orderId".
std::vector<std::string> words_of(std::string_view text);

/// Whether a field of this name holds something by which a server knows a thing again: `order_id`, `token`.
bool names_a_handle(std::string_view field);

/// A regex whose first match has `value` as its group 1, and that should still find it when the value is
/// another. It quotes only the word before the value, and that only if `may_quote` allows.
std::optional<std::string> regex_for(std::string_view text, Span value,
                                     const std::function<bool(std::string_view word)>& may_quote);

}  // namespace wireprobe::recorder
