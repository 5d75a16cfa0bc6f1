#include "probe/protocol/source.hpp"

#include <algorithm>

namespace wireprobe {

Source::Source(std::string_view bytes, std::vector<Span> ignored)
    : bytes_(bytes), ignored_(std::move(ignored)) {}

Source::Source(const Source& parent, std::vector<Span> pieces, std::optional<Wrapping> wrapping)
    : parent_(&parent), pieces_(std::move(pieces)), wrapping_(std::move(wrapping)) {
  std::size_t size = 0;
  for (const Span piece : pieces_) {
    for (const Span part : parent.ignored_within(piece)) {
      ignored_.push_back({size + part.begin - piece.begin, size + part.end - piece.begin});
    }
    piece_offsets_.push_back(size);
    size += piece.size();
  }
  ignored_ = joined_spans(std::move(ignored_));
  if (pieces_.size() == 1) {
    bytes_ = parent.raw(pieces_[0]);
    return;
  }
  owned_.reserve(size);
  for (const Span piece : pieces_) owned_ += parent.raw(piece);
  bytes_ = owned_;
}

Source::Source(const Source& parent, Wrapping coding, Bytes decoded, std::vector<Span> ignored)
    : parent_(&parent),
      owned_(std::move(decoded)),
      bytes_(owned_),
      ignored_(std::move(ignored)),
      wrapping_(std::move(coding)) {}

const Source* Source::decoded_source() const {
  if (parent_ == nullptr) return nullptr;
  return pieces_.empty() && wrapping_ ? this : parent_->decoded_source();
}

Span Source::in_parent(Span span) const {
  if (pieces_.empty()) return wrapping_ ? wrapping_->outer : span;
  const auto moved = [&](std::size_t offset) {
    const auto piece = std::ranges::upper_bound(piece_offsets_, offset) - piece_offsets_.begin() - 1;
    return pieces_[piece].begin + offset - piece_offsets_[piece];
  };
  const std::size_t begin = moved(span.begin);
  return {begin, span.size() == 0 ? begin : moved(span.end - 1) + 1};
}

Span Source::locate(Span span) const { return parent_ == nullptr ? span : parent_->locate(in_parent(span)); }

const Span* Source::covering(Span span) const {
  const auto found = std::ranges::lower_bound(ignored_, span.end, {}, &Span::end);
  return found != ignored_.end() && found->begin <= span.begin ? &*found : nullptr;
}

std::vector<Span> Source::ignored_within(Span span) const {
  std::vector<Span> parts;
  for (auto next = std::ranges::lower_bound(ignored_, span.begin, {}, &Span::end);
       next != ignored_.end() && next->begin <= span.end; ++next) {
    const Span part{std::max(next->begin, span.begin), std::min(next->end, span.end)};
    // A match that merely borders on the span is no part of it, unless the match is empty.
    if (part.size() > 0 || next->size() == 0) parts.push_back(part);
  }
  return parts;
}

Bytes Source::blanked(Span span) const {
  Bytes text;
  for (const Span part : ignored_within(span)) {
    text.append(raw({span.begin, part.begin})).append(ignored_placeholder);
    span.begin = part.end;
  }
  text += raw(span);
  return text;
}

std::vector<Span> joined_spans(std::vector<Span> spans) {
  std::ranges::sort(spans);
  std::size_t kept = 0;
  for (const Span span : spans) {
    if (kept > 0 && span.begin <= spans[kept - 1].end) {
      spans[kept - 1].end = std::max(spans[kept - 1].end, span.end);
    } else {
      spans[kept++] = span;
    }
  }
  spans.resize(kept);
  return spans;
}

}  // namespace wireprobe
