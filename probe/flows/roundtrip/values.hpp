#pragma once

#include <string_view>
#include <vector>

#include "probe/flows/random.hpp"
#include "probe/model/basics.hpp"

namespace wireprobe {

/// Whether the text is JSON that means the same to every reader: UTF-8, no duplicate key, no lone surrogate.
bool has_one_meaning(std::string_view text);

/// `text`, which must have one meaning, after one random operator that leaves it so.
Bytes mutate_json(std::string_view text, Random& random);

/// For Shrinker<Bytes>::simpler: JSON texts with one meaning that are simpler than `text`, the boldest first.
std::vector<Bytes> simpler_json(const Bytes& text);

}  // namespace wireprobe
