#pragma once

#include <span>
#include <string>
#include <vector>

#include "diff/finding.hpp"
#include "probe/model/probe.hpp"
#include "probe/report/view/excerpt.hpp"

namespace wireprobe {

std::string join(std::span<const std::string> words, std::string_view separator);

/// "a", "a and b", "a, b and c"; past `most`, "a, b and 7 more".
std::string listing(std::span<const std::string> words, std::size_t most = 8);

/// A command line for bash, on one line of visible text.
std::string shell_command(std::span<const std::string> words);

/// What a kind means, as a sentence without its full stop.
std::string_view meaning_of(Kind kind);

/// "closes", "stays open".
std::string_view ending_words(Ending ending);

/// All that an entry holds besides its bytes: "nothing, closes". An open connection that has answered is
/// too ordinary to mention unless `with_open`.
std::string outcome_words(const Entry& entry, bool with_open);

/// "after 350 ms", "after 1.5 s", "after 60 s to 75 s".
std::string delay_words(Duration earliest, Duration latest);

/// What a step's `expect` and `save` ask for.
std::string expectation_words(const Step& step);

/// Puts `piece` after the last line, or on a line of its own if that would pass `width`.
void add_remark(Lines& lines, const Piece& piece, std::size_t width);

}  // namespace wireprobe
