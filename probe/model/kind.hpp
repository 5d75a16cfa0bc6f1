#pragma once

#include "probe/model/names.hpp"

namespace wireprobe {

/// What a finding is about, gravest first.
enum class Kind {
  crash,
  hang,
  silence,
  expectation,
  ignored_key,
  split,
  reply,
  message_order,
  disconnect,
  timing,
  error_code,
  error_text,
  value,
  bytes,
  unstable,
  number,
  escape,
  letter_case,
  key_order,
  whitespace,
  line_ending,
  encoding,
};
constexpr auto names_of(Kind /*tag*/) {
  return names("crash", "hang", "silence", "expectation", "ignored-key", "split", "reply", "message-order",
               "disconnect", "timing", "error-code", "error-text", "value", "bytes", "unstable", "number",
               "escape", "letter-case", "key-order", "whitespace", "line-ending", "encoding");
}

}  // namespace wireprobe
