#include "diff/classify/style.hpp"

namespace wireprobe::classify {

void StyleTally::add(const Point& point, Bytes hiding) {
  const std::vector<Sample>& samples = judge_.site().samples;
  Partition by_sample(samples.size(), abstains);
  std::vector<std::size_t> varying;
  const Behaviour* before = nullptr;
  for (const Behaviour& behaviour : point.behaviours) {
    by_sample[behaviour.sample] = behaviour.group;
    const std::size_t server = samples[behaviour.sample].server;
    const bool varies =
        before != nullptr && samples[before->sample].server == server && before->group != behaviour.group;
    if (varies && (varying.empty() || varying.back() != server)) varying.push_back(server);
    before = &behaviour;
  }
  auto gathered = std::ranges::find_if(gathered_, [&](const Gathered& known) {
    return known.point.subject == point.subject && known.hiding == hiding && known.varying == varying;
  });
  if (gathered == gathered_.end()) {
    gathered = gathered_.insert(gathered, {point, std::move(hiding), std::move(varying)});
    gathered->point.topic = point.subject;
    gathered->point.behaviours.assign(samples.size(), {});
  }
  for (const Behaviour& behaviour : point.behaviours) {
    Behaviour& all = gathered->point.behaviours[behaviour.sample];
    // The first place stands for the sample.
    if (all.label.empty()) {
      all = behaviour;
    } else {
      all.marks.add(behaviour.marks);
    }
  }
  if (std::ranges::count(gathered->partitions, by_sample) == 0)
    gathered->partitions.push_back(std::move(by_sample));
}

void StyleTally::judge_all() {
  for (auto& [point, hiding, varying, partitions] : gathered_) {
    std::vector<Bytes> variants;
    variants.reserve(point.behaviours.size());
    for (const Behaviour& behaviour : point.behaviours) variants.push_back(behaviour.variant);
    const Partition groups = refine(partitions, variants);
    for (std::size_t sample = 0; sample < groups.size(); ++sample) {
      point.behaviours[sample].group = groups[sample];
      std::ranges::sort(point.behaviours[sample].marks.on_wire);
      std::ranges::sort(point.behaviours[sample].marks.in_decoded);
    }
    std::erase_if(point.behaviours, [](const Behaviour& behaviour) { return behaviour.group == abstains; });
    point.has_many_choices = true;
    if (!point.advice)
      point.advice = [kind = point.kind] { return Advice{rule_as_yaml("kind", name_of(kind))}; };
    if (hiding.empty()) {
      judge_.rule(point);
    } else {
      judge_.set_aside(point, hiding);
    }
  }
  gathered_.clear();
}

}  // namespace wireprobe::classify
