#pragma once

#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "probe/engine/command.hpp"
#include "probe/model/probe.hpp"
#include "probe/model/server.hpp"

namespace wireprobe {

/// What one connection brought in one step, before any masking.
struct Heard {
  std::string_view conn;
  std::string_view bytes;
  std::span<const std::size_t> reads;  ///< The lengths that make up `bytes`.
  Ending end = Ending::open;
};

/// The script's side of one probe with one server: it makes each step's bytes from what the server has said
/// so far, and applies `expect` and `save`. It touches no socket, and has no say in what is captured.
class Client {
 public:
  using Shell = std::function<CommandResult(const Command&)>;

  /// `values` are the ports, the folder and the secrets. `shell` runs what a `command` names.
  Client(const Probe& probe, const Server& server, Values values, Shell shell);

  /// The bytes of a step that sends. Throws Error if they cannot be made.
  Bytes bytes_of(std::size_t step);

  /// Takes what all connections brought in a step, and returns what failed, for Entry::unmet. Call it once
  /// for each step, in order.
  std::vector<std::string> finish(std::size_t step, std::span<const Heard> heard);

 private:
  const Probe& probe_;
  const Server& server_;
  Values values_;
  Shell shell_;
};

/// Entry::sent for a step that wrote `bytes`.
std::optional<Bytes> sent_if_computed(const Step& step, std::string_view eol, const Bytes& bytes,
                                      const Mask& mask, Widths& widths);

/// The separate writes that `split` makes of a step's bytes. There is at least one.
std::vector<std::string_view> pieces_of(std::string_view bytes, const Step& step);

}  // namespace wireprobe
