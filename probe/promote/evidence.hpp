#pragma once

#include <map>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "diff/finding.hpp"
#include "probe/model/recording.hpp"
#include "probe/protocol/field_names.hpp"

namespace wireprobe {

/// Some bytes of a reply, with the field that holds them.
struct Spot {
  FoundField field;
  Span span;  ///< In the source of the field's node.

  std::string_view text() const { return field.node->source->raw(span); }
  bool is_whole() const { return span == field.node->span || span == field.node->extent; }
};

/// What a test would see of one replay, on one connection at the end of one step.
struct Sample {
  std::size_t server = 0;
  std::size_t index = 0;  ///< Into Capture::samples.
  /// Its bytes are as long as they were on the wire: each `${NAME}` has given way to a stand-in.
  Entry entry;
  std::map<std::string, Bytes> stand_ins;  ///< By name.
  std::string state = "running";           ///< Or "status 3", as a shell would give it.
  bool timed_out = false;
  std::shared_ptr<const Reply> tree;  ///< Of the bytes as they were captured.
  std::vector<Spot> spots;            ///< Where the finding shows, if that is known for this sample.

  /// When the step began on the server's clock, in seconds since 1970. If that is unknown, now.
  double began() const;
  /// Where a span of the captured entry lies in `entry`.
  Span unmasked(Span span, std::string_view captured) const;
};
using Samples = std::vector<Sample>;

/// All samples of these servers, in that order.
Samples samples_of(const Recording& recording, std::span<const std::size_t> servers, std::size_t probe,
                   std::size_t step, const std::string& conn);

/// The field that best fits a span of the wire or, if `is_decoded`, of what a part of it decodes to.
std::optional<Spot> spot_at(const Reply& reply, Span span, std::string_view subject = {},
                            bool is_decoded = false);

/// Gives the samples their spots.
void mark(Samples& samples, const Recording& recording, const Occurrence& place);

/// The field of that name, in the message that corresponds to this field's.
std::optional<FoundField> counterpart(const Sample& of, const FoundField& field, const Sample& in);

/// The field that only `owner` has, if that is the difference.
const Spot* extra_member(const Sample& owner, const Sample& other);

/// `into`, with the finding's difference as `from` has it and all else as before, lengths repaired. Empty if
/// the spots do not say how.
std::optional<Sample> transplant(const Sample& from, const Sample& into, Kind kind);

}  // namespace wireprobe
