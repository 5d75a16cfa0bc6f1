#include "diff/classify/point.hpp"

namespace wireprobe::classify {

void Marks::add(const Source& source, Span span) {
  const Span wire = source.locate(span);
  if (on_wire.empty() || on_wire.back() != wire) on_wire.push_back(wire);
  const Source* target = source.decoded_source();
  if (target == nullptr || (decoded != nullptr && decoded != target)) return;
  for (const Source* inner = &source; inner != target; inner = inner->parent()) span = inner->in_parent(span);
  decoded = target;
  in_decoded.push_back(span);
}

void Marks::add(const Marks& more) {
  std::ranges::copy(more.on_wire, std::back_inserter(on_wire));
  if (decoded == nullptr) decoded = more.decoded;
  if (decoded == more.decoded) std::ranges::copy(more.in_decoded, std::back_inserter(in_decoded));
}

Marks marks_of(const Source& source, Span span) {
  Marks marks;
  marks.add(source, span);
  return marks;
}

Partition Point::groups() const {
  Partition groups;
  groups.reserve(behaviours.size());
  for (const Behaviour& behaviour : behaviours) groups.push_back(behaviour.group);
  return groups;
}

Point point_among(Kind kind, std::span<const std::size_t> samples, const Partition& groups) {
  Point point{.kind = kind};
  point.behaviours.reserve(samples.size());
  for (std::size_t index = 0; index < samples.size(); ++index)
    point.behaviours.push_back({samples[index], groups[index]});
  return point;
}

}  // namespace wireprobe::classify
