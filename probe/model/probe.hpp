#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "probe/model/basics.hpp"
#include "probe/model/kind.hpp"
#include "probe/model/length.hpp"
#include "probe/model/masking.hpp"
#include "probe/model/transcript.hpp"

namespace wireprobe {

enum class Action { send, connect, shutdown, close, reset, pause, resume, wait, starttls };
constexpr auto names_of(Action /*tag*/) {
  return names("send", "connect", "shutdown", "close", "reset", "pause", "resume", "wait", "starttls");
}

/// A piece of a payload. `${NAME}` is filled into `send` and `line` only.
struct Part {
  enum class Form {
    send,
    line,  ///< `bytes` lacks the line end.
    hex,   ///< `bytes` is decoded.
    file,  ///< `bytes` is the content.
    // From here on, they are computed for each server.
    length,   ///< The size of `of` plus `plus`, then `between`, then `of`.
    host,     ///< The server's name and port, for a Host header. `bytes` is the usual text of that.
    cookies,  ///< A whole Cookie header for the path in `bytes`, or nothing if the server has set none.
    command,  ///< What the shell command in `bytes` prints.
  };
  Form form = Form::send;
  Bytes bytes;
  std::size_t repeat = 1;
  LengthSpelling spelling = LengthSpelling::decimal;
  std::int64_t plus = 0;
  std::vector<Part> between;
  std::vector<Part> of;
  std::string folder;  ///< Absolute: where a command runs.

  bool operator==(const Part&) const = default;
};

/// Visits each of a vector of parts, and those inside its lengths, in the order of their bytes.
template <typename Parts, typename Visit>
void for_each_part(Parts& parts, const Visit& visit) {
  for (auto& part : parts) {
    visit(part);
    for_each_part(part.between, visit);
    for_each_part(part.of, visit);
  }
}

struct FieldValue {
  std::string field;
  Bytes value;  ///< As decoded: a JSON string has no quotes.

  bool operator==(const FieldValue&) const = default;
};

struct Expectation {
  std::optional<Bytes> text;
  std::optional<std::string> match;
  std::optional<std::string> not_match;
  std::optional<Ending> end;
  std::vector<FieldValue> fields;  ///< One that fails is "field NAME" in Entry::unmet.

  bool operator==(const Expectation&) const = default;
};

/// Keeps group 1 of `regex` in the decoded value of `field`. With no field, that is the whole raw reply. With
/// no regex, all of it is kept.
struct Save {
  std::string name;
  std::string regex;
  std::string field;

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

/// Gives the bytes of a `host`, `cookies` or `command` part.
using Supplier = std::function<Bytes(const Part&)>;

/// The bytes that a step writes. Names that are not in `values` stay as they are. With no supplier, cookies
/// and commands give nothing. Throws Error if a length does not fit its spelling.
Bytes payload(const Step& step, std::string_view eol, const Values& values = {}, const Supplier& supply = {});

constexpr std::size_t largest_payload_size = std::size_t{1} << 40;
/// The size of payload(step, eol), without making it, and at most largest_payload_size.
std::size_t payload_size(const Step& step, std::string_view eol);

/// Whether a part is more than text: a length, a host, cookies or a command.
bool is_computed(const Step& step);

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
