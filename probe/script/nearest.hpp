#pragma once

#include <span>
#include <string>
#include <string_view>

namespace wireprobe {

/// Advice for a word that is none of `valid`: the nearest one, and any character in `word` that only looks
/// like ASCII or cannot be seen. If nothing is near, it also lists what is valid.
std::string suggest(std::string_view word, std::span<const std::string_view> valid);

/// "a, b or c".
std::string alternatives(std::span<const std::string_view> words);

}  // namespace wireprobe
