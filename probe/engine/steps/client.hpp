#pragma once

#include <functional>
#include <map>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "probe/engine/command.hpp"
#include "probe/engine/steps/reply_reader.hpp"
#include "probe/model/probe.hpp"
#include "probe/model/server.hpp"
#include "probe/protocol/http/cookie_jar.hpp"

namespace wireprobe {

/// The script's side of one probe with one server: it makes each step's bytes from what the server has said
/// so far, and applies `expect` and `save`. It touches no socket, and has no say in what is captured.
class Client {
 public:
  using Shell = std::function<CommandResult(const Command&)>;

  /// `values` are the ports, the folder and the secrets. `shell` runs what a `command` names.
  Client(const Probe& probe, const Server& server, const Values& values, Shell shell);

  /// The bytes of a step that sends. Throws Error if they cannot be made.
  Bytes bytes_of(std::size_t step);

  /// Takes what all connections brought in a step, and returns what failed, for Entry::unmet. Call it once
  /// for each step, in order.
  std::vector<std::string> finish(std::size_t step, std::span<const Heard> heard);

 private:
  Bytes supply(const Part& part, std::size_t step);
  Bytes host(const Part& part) const;
  Bytes run(const Part& command, std::size_t step);
  std::vector<std::string> unmet_expectations(const Expectation& expect, const Heard& own);

  const Probe& probe_;
  const Server& server_;
  Values given_;
  Values values_;  ///< Those given and those saved, each in all its codings.
  Shell shell_;
  std::optional<ReplyReader> reader_;  ///< Only for a probe that uses cookies or fields.
  std::optional<CookieJar> jar_;
  std::map<std::string, Bytes, std::less<>> received_;  ///< Only on the connections that have a command.
  /// Only where a `connect` saves: it takes what was pushed during another connection's step.
  std::map<std::string, Bytes, std::less<>> last_heard_;
};

/// What a `save` keeps of a reply. `reply` is its dissection, needed only if the save names a field.
std::optional<Bytes> saved_value(const Save& save, std::string_view bytes, const Reply* reply);

/// Entry::sent for a step that wrote `bytes`. Adds the names that stand in them to `widths`.
std::optional<Bytes> sent_if_computed(const Step& step, std::string_view eol, const Bytes& bytes,
                                      const Mask& mask, Widths& widths);

/// The separate writes that `split` makes of a step's bytes. There is at least one.
std::vector<std::string_view> pieces_of(std::string_view bytes, const Step& step);

}  // namespace wireprobe
