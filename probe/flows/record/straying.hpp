#pragma once

#include <optional>
#include <set>
#include <string>
#include <vector>

#include "probe/protocol/tree.hpp"

/// How the replies of a replay differ from those that the client got. This is no search for findings: it must
/// give the same names each time, so that what differs even in a faithful replay can be taken away.
namespace wireprobe::recorder {

using Replies = std::vector<const Message*>;

Bytes bytes_of(const Replies& replies);

/// The general names of the fields that differ, such as "body.items[].price" or "presence of body.next". Ids,
/// tokens, times and `issued` values may differ, since no replay gets the same.
std::set<std::string> straying_fields(const Replies& recorded, const Replies& replayed,
                                      const std::set<Bytes>& issued);

/// A request that succeeded for the client and failed in a replay.
struct Reversal {
  const Message* success = nullptr;
  std::string how;  ///< "the client got 200, the replay 401"
};

std::optional<Reversal> first_reversal(const Replies& recorded, const Replies& replayed);

}  // namespace wireprobe::recorder
