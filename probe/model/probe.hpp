#pragma once

#include <optional>
#include <string>
#include <vector>

#include "probe/model/basics.hpp"
#include "probe/model/kind.hpp"
#include "probe/model/masking.hpp"
#include "probe/model/transcript.hpp"

namespace wireprobe {

enum class Action { send, connect, shutdown, close, reset, pause, resume, wait };
constexpr auto names_of(Action /*tag*/) {
  return names("send", "connect", "shutdown", "close", "reset", "pause", "resume", "wait");
}

/// A piece of a payload. `${NAME}` is filled into `send` and `line` only.
struct Part {
  enum class Form { send, line, hex, file };
  Form form = Form::send;
  Bytes bytes;  ///< Decoded for `hex`, the content for `file`, without the line end for `line`.
  std::size_t repeat = 1;

  bool operator==(const Part&) const = default;
};

struct Expectation {
  std::optional<Bytes> text;
  std::optional<std::string> match;
  std::optional<std::string> not_match;
  std::optional<Ending> end;

  bool operator==(const Expectation&) const = default;
};

struct Save {
  std::string name;
  std::string regex;

  bool operator==(const Save&) const = default;
};

struct Step {
  Action action = Action::send;
  std::string conn = "main";  ///< Empty for `wait`.
  std::vector<Part> parts;
  std::size_t repeat = 1;          ///< Of all the parts together.
  std::vector<std::size_t> split;  ///< Ascending offsets into the filled payload.
  bool split_each = false;
  std::optional<Action> then;  ///< shutdown, close or reset.
  Duration wait{};
  std::optional<std::string> until;
  std::optional<Expectation> expect;
  std::vector<Save> save;
  bool compare = true;  ///< False for every set-up step too.

  bool operator==(const Step&) const = default;
};

enum class Preset { http, http_error_pages };
constexpr auto names_of(Preset /*tag*/) { return names("http", "http-error-pages"); }

/// Exactly one member is set.
struct IgnoreRule {
  std::optional<std::string> bytes;
  std::optional<Kind> kind;
  std::optional<Preset> preset;
  std::optional<std::string> field;      ///< A field's name, in which `*` matches any text.
  std::optional<std::string> unordered;  ///< The same, for a list or for messages.

  bool operator==(const IgnoreRule&) const = default;
};

/// What the top of a script sets for all of its probes.
struct Settings {
  Bytes eol = "\r\n";
  Duration idle{400};
  Duration timeout{10'000};
  std::vector<IgnoreRule> ignore;
  std::string protocol;  ///< One of our own or of Wireshark's. Empty: recognised from the bytes.

  bool operator==(const Settings&) const = default;
};

/// A probe with the script's defaults and set-up steps already applied, so that it stands alone.
struct Probe {
  std::string name;
  std::string note;
  std::string rule;
  Settings settings;
  std::vector<Step> steps;
  std::size_t setup_steps = 0;  ///< How many of the first steps come from `setup`.

  bool operator==(const Probe&) const = default;
};

/// The bytes that a step writes. Names that are not in `values` stay as they are.
Bytes payload(const Step& step, std::string_view eol, const Values& values = {});

/// What went out on the entry's connection in its step, with names and lengths filled in. Empty if the step
/// was on another connection.
Bytes sent_bytes(const Probe& probe, const Entry& entry);

/// The number that users see: from 1 among the set-up steps, and from 1 again among the probe's own.
std::size_t step_number(const Probe& probe, std::size_t index);

/// "step 2" or "setup step 1".
std::string step_label(const Probe& probe, std::size_t index);

/// A hash of all that decides a transcript. It leaves out the name, notes, how a payload is spelt, what
/// is compared, and `idle` and `timeout`. Stored captures hold it, so it must never change.
std::string fingerprint(const Probe& probe);

}  // namespace wireprobe
