#pragma once

#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "probe/protocol/reader.hpp"

namespace wireprobe {

struct EditSite;

/// Reads one direction of one connection, in order, so it may keep state from message to message.
class Dissector {
 public:
  virtual ~Dissector() = default;

  /// Each gives the message whose extent starts at `from`, if one of this protocol does. The extent must not
  /// be empty. After `nullopt`, the next protocol is tried, and at last the rest is one opaque message.
  virtual std::optional<Message> read_request(Reader& reader, std::size_t from) = 0;
  virtual std::optional<Message> read_reply(Reader& reader, std::size_t from) = 0;

  /// Sets Message::name where that depends on the request. `asked` is the one of this step that the reply
  /// stands for, or null.
  virtual void name_reply(Message& /*reply*/, const Message* /*asked*/, const ReadContext& /*context*/) {}
};

/// A protocol, as registry.cpp lists it.
struct Registration {
  std::string_view name;   ///< As a script gives it. Empty for Wireshark, which takes all other names.
  std::string_view title;  ///< As a report gives it, unless the dissector sets Message::title.
  /// The dialogue outlives the dissector. Several threads may call this at once.
  std::unique_ptr<Dissector> (*open)(const Dialogue& dialogue) = nullptr;
  /// Whether it is tried where the script names no protocol.
  bool recognisable = false;
  /// Whether its requests say where they end, so that one may go on in the next step.
  bool framed = true;
  /// Whether any of its requests can have Message::owes_reply.
  bool promises_replies = false;
  /// Whether bytes that it does not read are tried as text, where a script names it.
  bool falls_back_on_text = false;
  /// Optional. Throws Error if the named protocol cannot be read on this machine.
  void (*check)(std::string_view name) = nullptr;
  /// Optional. What `fuzz` may do to a request, and how it makes one simpler: see edits.hpp.
  void (*edits)(const EditSite& site) = nullptr;
  void (*reductions)(const EditSite& site) = nullptr;
};

/// For Registration::open, where a dissector needs no arguments.
template <typename Type>
std::unique_ptr<Dissector> open_dissector(const Dialogue& /*dialogue*/) {
  return std::make_unique<Type>();
}

/// Our own protocols, in the order in which they are tried.
std::span<const Registration* const> own_protocols();

/// One of our own, or else Wireshark's.
const Registration& protocol_named(std::string_view name);

/// Throws Error, with advice, unless a script's `protocol` can be read here. Empty is always fine.
void check_protocol(std::string_view name);

}  // namespace wireprobe
