#pragma once

#include <optional>
#include <set>
#include <string>

#include "probe/protocol/tree.hpp"

/// How the replies of a replay differ from those that the client got. This is no search for findings: it must
/// give the same names each time, so that what differs even in a faithful replay can be taken away.
namespace wireprobe::recorder {

/// The general names of the fields that differ, such as "body.items[].price" or "presence of body.next". Ids,
/// tokens, times and `issued` values may differ, since no replay gets the same.
std::set<std::string> straying_fields(const Reply& recorded, const Reply& replayed,
                                      const std::set<Bytes>& issued);

/// A request that succeeded for the client and failed in a replay.
struct Reversal {
  std::size_t request_offset = 0;  ///< Within all that was sent, if that can be told.
  std::string how;                 ///< "the client got 200, the replay 401"
};

std::optional<Reversal> first_reversal(const Reply& recorded, const Reply& replayed);

}  // namespace wireprobe::recorder
