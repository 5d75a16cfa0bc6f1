#pragma once

#include "probe/promote/reading.hpp"

namespace wireprobe {

/// A stand-in or today's date holds on every capture, and would not in a later run.
bool is_lasting(const Condition& condition, const Sample& sample);

/// What is missing from a field is missing from an error too, and from no reply at all. So a test of absence
/// also asserts the reply's status, and that what would hold the field is there.
Conditions guards_of(const Condition& condition, const Sample& right);

}  // namespace wireprobe
