#pragma once

#include <span>
#include <string>
#include <vector>

#include "probe/report/report.hpp"
#include "probe/report/view/contents.hpp"
#include "probe/report/view/excerpt.hpp"

namespace wireprobe {

/// The entries of one step, in order.
std::span<const Entry> entries_of(const Transcript& transcript, std::size_t step);

/// The transcript that the marks of one member of a group refer to.
const Transcript& sample_of(const Recording& recording, const Occurrence& place, const Group& group,
                            std::size_t member);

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
  std::size_t member = 0;  ///< Of the group: the server that is shown.
  std::string who;         ///< The servers' names, and which of them is the reference.
  std::string label;       ///< Visible and short.
  const Transcript* transcript = nullptr;
  Seen seen;
  std::vector<Span> marks;  ///< In bytes().

  /// The reply, or what a part of it decodes to if the difference is in there.
  std::string_view bytes() const;
};

/// A finding at one place, by default the one that shows it best. Every format is drawn from this. It refers
/// into the report.
class FindingView {
 public:
  FindingView(const Report& report, const Finding& finding);
  FindingView(const Report& report, const Finding& finding, const Occurrence& place);

  /// A group's reply, with what else there is to say about it.
  Lines reply(const GroupView& group, Frame frame) const;

  const Finding& finding;
  const Occurrence& place;
  const Probe& probe;
  std::vector<GroupView> groups;  ///< The reference's first.

 private:
  Lines marked_part(const GroupView& group, Frame frame) const;
  std::string shared_outcome(const GroupView& group) const;
  std::string aside(const GroupView& group, Frame frame) const;

  const Report& report_;
  bool opaque_ = false;
  bool endings_differ_ = false;
};

std::vector<std::string> server_names(const Recording& recording, std::span<const std::size_t> servers);

}  // namespace wireprobe
