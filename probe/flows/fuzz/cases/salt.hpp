#pragma once

#include <vector>

#include "probe/model/probe.hpp"

namespace wireprobe {

/// On a reused server, a case would find what earlier cases left under the same key or topic. So each name
/// that the client is free to choose gets this suffix, which becomes another for each case as it is sent.
constexpr std::string_view salt = "qzzqz";

/// The probe with the salt after each use of one of these names.
Probe salted(Probe probe, const std::vector<Bytes>& names);
Probe unsalted(Probe probe);

/// Each salted name in the bytes, up to the end of its salt.
std::vector<Span> salted_names(std::string_view bytes);

/// A salt that is as long as the common one, and like none of the thousands before and after it.
class OwnSalt {
 public:
  explicit OwnSalt(std::size_t number);

  void put_into(Probe& probe) const;
  void take_out_of(Transcript& transcript) const;

 private:
  Bytes own_;
};

}  // namespace wireprobe
