#pragma once

#include <vector>

#include "probe/flows/fuzz/edit.hpp"
#include "probe/flows/fuzz/random.hpp"
#include "probe/protocol/json.hpp"

namespace wireprobe {

/// The objects and arrays that a message holds, wherever they stand: on lines, in a body, after a length.
std::vector<Json> find_json(std::string_view message);

/// A member or element with one of its commas, so that what is left without it is still valid.
Span removable_span(const Json& json, std::size_t node);

/// Every JSON operator, on the value's nodes. Not all of the results are valid JSON.
void add_json_edits(const Json& json, std::vector<Edit>& edits);

/// Edits that make the value smaller and keep it valid, the boldest first.
std::vector<Edit> json_reductions(const Json& json);

/// Whether the text is JSON that means the same to every reader: UTF-8, no duplicate key, no lone surrogate.
bool has_one_meaning(std::string_view text);

/// `text`, which must have one meaning, after one random operator that leaves it so.
Bytes mutate_json(std::string_view text, Random& random);

/// For Shrinker<Bytes>::simpler: JSON texts with one meaning that are simpler than `text`, the boldest first.
std::vector<Bytes> simpler_json(const Bytes& text);

}  // namespace wireprobe
