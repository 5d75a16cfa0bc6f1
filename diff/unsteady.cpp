#include "diff/unsteady.hpp"

#include "diff/samples.hpp"

namespace wireprobe {
namespace {

/// A random token may have a dash or a slash at the same place in all samples, by luck.
std::vector<Span> bridged(const std::vector<Span>& spans, std::string_view bytes) {
  std::vector<Span> wider;
  for (const Span span : spans) {
    const bool follows_sign = !wider.empty() && wider.back().end + 1 == span.begin &&
                              std::string_view("-_+/").find(bytes[wider.back().end]) != Bytes::npos;
    if (!follows_sign) wider.push_back(span);
    wider.back().end = span.end;
  }
  return wider;
}

}  // namespace

Unsteady UnsteadyParts::in(std::size_t probe, std::size_t server, std::size_t sample, std::size_t step,
                           std::string_view conn) {
  if (!dissecting_ || probe != probe_)
    dissecting_ = std::make_unique<classify::Dissecting>(recording_.probes[probe], ignored_);
  probe_ = probe;
  const Capture& capture = recording_.captures[probe][server];
  auto indexes = telling_samples(capture);
  std::erase(indexes, sample);
  indexes.insert(indexes.begin(), sample);
  std::vector<noise::FirstFields> first_fields(capture.samples.size());
  classify::Site site{recording_.probes[probe], probe, step, conn};
  for (const std::size_t index : indexes) {
    const Entry* entry = find_entry(capture.samples[index], step, conn);
    site.samples.push_back({.server = server,
                            .index = index,
                            .taken = indexes.size(),
                            .transcript = &capture.samples[index],
                            .first_fields = &first_fields[index],
                            .entry = entry != nullptr ? entry : &empty_entry(Ending::open)});
  }
  Unsteady found = classify::unsteady_at(site, *dissecting_);
  found.spans = bridged(found.spans, site.samples[0].entry->bytes);
  for (Decoded& part : found.decoded) part.marks = bridged(part.marks, *part.bytes);
  return found;
}

}  // namespace wireprobe
