#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace wireprobe {

/// Whether 32 bits of an argument, masked, equal a value.
struct ArgumentTest {
  int argument = 0;
  bool high_half = false;
  std::uint32_t mask = UINT32_MAX;
  std::uint32_t value = 0;
  bool equal = true;
};

/// Matches a call if all its tests hold.
struct CallRule {
  long number = 0;
  std::vector<ArgumentTest> tests;
};

enum class Reporting { to_tracer, to_descriptor };

/// The value that a tracer gets with a call made by another convention, as by a 32-bit program.
constexpr unsigned foreign_call = 1;

/// Makes the calling thread and its descendants report each call that matches a rule, and each foreign call.
/// Returns the descriptor for that, or 0; or -1 with errno set.
int install_filter(std::span<const CallRule> rules, Reporting reporting);

}  // namespace wireprobe
