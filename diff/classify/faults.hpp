#pragma once

#include "diff/classify/judge.hpp"

namespace wireprobe::classify {

/// How an entry's server died, or nothing. A shell's status for a signal reads as that signal.
Bytes death_of(const Entry& entry);

// These are findings even if every server does the same, and even in a step that is not compared.
void judge_crash(const Site& site, Observations& seen);
void judge_hang(const Site& site, Observations& seen);
void judge_expectation(const Site& site, Observations& seen);

}  // namespace wireprobe::classify
