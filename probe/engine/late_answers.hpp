#pragma once

#include "probe/engine/recorder.hpp"

// Silence is not agreement: after a probe's last step, these listen on for what is still to come. Meanwhile
// they read no other connection, since what that brings would be missing from a prompter server's capture.

namespace wireprobe {

/// For each connection whose requests have had no answer. False if one then never stopped.
bool await_owed_answers(Exchange& exchange, Recorder& recorder, Duration timeout);

/// For the connection to which the last step wrote `request`. A reply that is still unfinished after the
/// timeout, such as a stream of events, stays as it was.
void await_rest_of_reply(Exchange& exchange, Recorder& recorder, const Settings& settings,
                         std::size_t connection, const Bytes& request);

/// Whether the protocol says that more must come: the rest of an HTTP body, or the result after a JSON-RPC
/// notification. An empty protocol is recognised from the bytes.
bool is_unfinished(const Bytes& request, const Bytes& reply, const std::string& protocol);

}  // namespace wireprobe
