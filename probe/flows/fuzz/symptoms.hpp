#pragma once

#include <vector>

#include "diff/finding.hpp"
#include "probe/flows/fuzz/case.hpp"
#include "probe/flows/fuzz/signature.hpp"
#include "probe/model/recording.hpp"

namespace wireprobe {

/// A finding in one place of one case.
struct Symptom {
  Kind kind = Kind::bytes;
  Bytes subject;
  /// For `split` and `ignored-key`, the first group is the servers that do it, and a second the rest.
  Occurrence where;
  Signature signature;
};

/// What the case shows, in the order of its steps. `evidence` holds the probes of with_controls(). With one
/// sample of each, noise cannot be told, so the symptoms are only suspected.
std::vector<Symptom> symptoms_of(const FuzzCase& input, const Recording& evidence);

/// Leaves out what only follows from an earlier step of the case, in which servers went different ways.
std::vector<Symptom> first_causes(const FuzzCase& input, std::vector<Symptom> symptoms);

/// How two captures of a probe differ, by the same rules as two servers. Here it does not count how a
/// connection was ended: a server that hangs up resets it if more is already on its way.
std::vector<Finding> differences(const Probe& probe, Capture first, Capture second);

}  // namespace wireprobe
