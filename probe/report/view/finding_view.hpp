#pragma once

#include <span>
#include <string>
#include <vector>

#include "probe/report/report.hpp"
#include "probe/report/view/excerpt.hpp"

namespace wireprobe {

/// The entries of one step, in order.
std::span<const Entry> entries_of(const Transcript& transcript, std::size_t step);

/// What a connection saw in a step. Where the transcript has no entry, it is silence with the ending that
/// the connection had by then.
class Seen {
 public:
  Seen(const Transcript& transcript, std::size_t step, const std::string& conn);
  const Entry& entry() const { return stored_ != nullptr ? *stored_ : silence_; }

 private:
  const Entry* stored_ = nullptr;
  Entry silence_;
};

/// One group of a finding, by way of the one server whose reply is shown.
struct GroupView {
  const Group* group = nullptr;
  std::string who;    ///< The servers' names, and which of them is the reference.
  std::string label;  ///< Visible and short.
  std::string aside;  ///< Whose reply this is, if the group's replies differ in other ways.
  const Transcript* transcript = nullptr;
  Seen seen;
  std::vector<Span> marks;
};

/// A finding at the place that shows it best. Every format is drawn from this. It refers into the report.
struct FindingView {
  FindingView(const Report& report, const Finding& finding);

  /// A group's reply, with what else there is to say about it.
  Lines reply(const GroupView& group, Frame frame) const;

  const Finding& finding;
  const Occurrence& place;
  const Probe& probe;
  std::vector<GroupView> groups;  ///< The reference's first.
  bool opaque = false;
  bool endings_differ = false;
};

/// The names of the probes that show a finding, each once.
std::vector<std::string> probes_of(const Recording& recording, const Finding& finding);

std::vector<std::string> server_names(const Recording& recording, std::span<const std::size_t> servers);

}  // namespace wireprobe
