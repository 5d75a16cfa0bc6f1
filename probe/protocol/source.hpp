#pragma once

#include <functional>
#include <optional>
#include <string_view>
#include <vector>

#include "probe/model/basics.hpp"

namespace wireprobe {

constexpr std::string_view ignored_placeholder = "\xfe*\xff";

/// How changed content goes back into the bytes that it came out of: `wrap(content)` replaces `outer`.
struct Wrapping {
  Span outer;
  std::function<Bytes(std::string_view)> wrap;
};

/// The bytes that nodes refer to: what went over the wire, pieces of it joined up (the chunks of a body), or
/// a part of it decoded (a gzipped body).
class Source {
 public:
  /// `bytes` must outlive it. `ignored` is what `ignore: bytes` matched, as joined_spans() leaves it.
  Source(std::string_view bytes, std::vector<Span> ignored);
  /// The pieces must be in order.
  Source(const Source& parent, std::vector<Span> pieces, std::optional<Wrapping> wrapping = {});
  /// What `coding.outer` of the parent decodes to.
  Source(const Source& parent, Wrapping coding, Bytes decoded, std::vector<Span> ignored);
  Source(const Source&) = delete;
  Source& operator=(const Source&) = delete;

  std::string_view bytes() const { return bytes_; }
  Span all() const { return {0, bytes_.size()}; }
  std::string_view raw(Span span) const { return span.of(bytes_); }

  /// Null for the wire itself.
  const Source* parent() const { return parent_; }
  const std::optional<Wrapping>& wrapping() const { return wrapping_; }
  /// The innermost source, this one included, whose bytes are not on the wire; or null.
  const Source* decoded_source() const;
  /// Where a span lies in the parent. For decoded bytes, that is all of the coded ones.
  Span in_parent(Span span) const;
  /// The same, on the wire.
  Span locate(Span span) const;

  const std::vector<Span>& ignored() const { return ignored_; }
  /// The ignored span that holds all of this one.
  const Span* covering(Span span) const;
  bool touches_ignored(Span span) const { return !ignored_.empty() && !ignored_within(span).empty(); }
  /// With one and the same placeholder for each ignored part.
  Bytes blanked(Span span) const;

 private:
  std::vector<Span> ignored_within(Span span) const;

  const Source* parent_ = nullptr;
  Bytes owned_;
  std::string_view bytes_;
  std::vector<Span> ignored_;
  std::vector<Span> pieces_;  ///< Empty for the wire and for decoded bytes.
  std::vector<std::size_t> piece_offsets_;
  std::optional<Wrapping> wrapping_;
};

/// Sorted, with spans that overlap or meet made one.
std::vector<Span> joined_spans(std::vector<Span> spans);

}  // namespace wireprobe
