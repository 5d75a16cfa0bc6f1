#pragma once

#include <memory>
#include <vector>

#include "probe/protocol/dialogue.hpp"
#include "probe/protocol/tree.hpp"

// All of this is linear, and our own dissectors never fail. One of Wireshark's may throw Error.
// The results refer to the transcript, which must outlive them.

namespace wireprobe {

/// One connection of one transcript, as messages.
struct Conversation {
  std::string conn;
  std::vector<Turn> turns;
  std::shared_ptr<const Dissection> requests;  ///< All that was sent: a request may span steps.
  std::vector<Reply> replies;                  ///< For each turn.
  std::vector<const Message*> unanswered;      ///< See ProbeDissector::unanswered().
};

/// Every connection, in the order of their first entries.
std::vector<Conversation> dissect(const Probe& probe, const Transcript& transcript,
                                  const DissectOptions& options = {});

/// What one step sends, with `${NAME}` left in. Earlier steps only give the context, such as an upgrade to
/// WebSocket, so the result's whole() is just this step's payload.
Dissection dissect_step(const Probe& probe, std::size_t step, const Widths& widths = {});

/// Bytes that a client sends, with no context. An empty protocol is recognised from the bytes.
Dissection dissect_request(Bytes sent, std::string_view protocol = {}, const Widths& widths = {});

/// Bytes that a server sent, with no context but what they answer. The result keeps its own copy of both.
Reply dissect_reply(Bytes received, std::string_view protocol = {}, Bytes sent = {},
                    const Widths& widths = {});

/// Dissects the transcripts of one probe, and only as much of them as is asked for. One thread may use it.
class ProbeDissector {
 public:
  explicit ProbeDissector(const Probe& probe, DissectOptions options = {});
  ~ProbeDissector();

  /// Empty where the transcript has no such entry. Ask in the order of the steps, for linear time.
  Reply replies(const Transcript& transcript, std::size_t step, std::string_view conn);

  /// All that was sent on a connection.
  std::shared_ptr<const Dissection> requests(const Transcript& transcript, std::string_view conn);

  /// The requests that the protocol owes a reply to and that got none, on a connection that stayed open.
  std::vector<const Message*> unanswered(const Transcript& transcript, std::string_view conn);

  /// The transcript's connections, not dissected, in the order of their first entries.
  const std::vector<Dialogue>& dialogues(const Transcript& transcript);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace wireprobe
