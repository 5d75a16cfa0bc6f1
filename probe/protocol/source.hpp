#pragma once

#include <vector>

#include "probe/model/basics.hpp"

namespace wireprobe {

constexpr std::string_view ignored_placeholder = "\xfe*\xff";

/// The bytes that tokens refer to: a reply, or pieces of one joined up, as the chunks of a body are.
class Source {
 public:
  /// `bytes` must outlive it. `ignored` is what `ignore: bytes` matched, as joined_spans() leaves it.
  Source(std::string_view bytes, std::vector<Span> ignored);
  /// The pieces must be in order.
  Source(const Source& reply, std::vector<Span> pieces);
  Source(const Source&) = delete;
  Source& operator=(const Source&) = delete;

  std::string_view bytes() const { return bytes_; }
  Span all() const { return {0, bytes_.size()}; }
  std::string_view raw(Span span) const { return span.of(bytes_); }
  /// Where a span lies in the reply.
  Span locate(Span span) const;

  const std::vector<Span>& ignored() const { return ignored_; }
  /// The ignored span that holds all of this one.
  const Span* covering(Span span) const;
  bool touches_ignored(Span span) const { return !ignored_.empty() && !ignored_within(span).empty(); }
  /// With one and the same placeholder for each ignored part.
  Bytes blanked(Span span) const;

 private:
  std::vector<Span> ignored_within(Span span) const;

  Bytes joined_;
  std::string_view bytes_;
  std::vector<Span> ignored_;
  std::vector<Span> pieces_;
  std::vector<std::size_t> piece_offsets_;
};

/// Sorted, with spans that overlap or meet made one.
std::vector<Span> joined_spans(std::vector<Span> spans);

}  // namespace wireprobe
