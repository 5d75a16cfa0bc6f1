#pragma once

#include <string>

#include "probe/promote/assertion.hpp"
#include "probe/promote/language.hpp"

namespace wireprobe {

/// How often a test of steadiness starts its server.
constexpr int repeated_starts = 8;

/// The statements of the test itself: the probe's steps, what it waits for, and what it asserts.
/// `secrets` gives the names that may stand in payloads, and values that must not.
std::string write_body(const Recording& recording, const Assertion& assertion, const Values& secrets,
                       Language& language);

/// Puts `${NAME}` in place of a secret's value. Throws Error if the secret is there in another encoding.
Bytes hide_secrets(std::string_view text, const Values& secrets);

}  // namespace wireprobe
