#include "diff/classify/style.hpp"

namespace wireprobe {

std::string_view format_title(Protocol format) {
  return names("JSON", "HTTP", "RESP", "text", "bytes")[static_cast<std::size_t>(format)];
}

void StyleTally::add(const Aspect& aspect, const std::vector<Showing>& showings) {
  const auto key_of = [](const Showing& showing) { return showing.key; };
  if (all_alike(showings, key_of)) return;
  const std::size_t voices = judge_.site().voices.size();
  auto gathered = std::ranges::find(gathered_, aspect, &Gathered::aspect);
  if (gathered == gathered_.end()) {
    gathered = gathered_.insert(
        gathered, {aspect, {}, std::vector<Bytes>(voices), std::vector<std::vector<Span>>(voices)});
  }
  const Partition groups = partition_by(showings, key_of);
  Partition by_voice(voices, abstains);
  for (std::size_t index = 0; index < showings.size(); ++index) {
    const Showing& showing = showings[index];
    by_voice[showing.voice] = groups[index];
    std::vector<Span>& marks = gathered->marks[showing.voice];
    if (marks.empty()) gathered->labels[showing.voice] = showing.label;
    marks.push_back(showing.mark);
  }
  if (std::ranges::count(gathered->partitions, by_voice) == 0)
    gathered->partitions.push_back(std::move(by_voice));
}

void StyleTally::judge_all() {
  for (auto& [aspect, partitions, labels, marks] : gathered_) {
    const Bytes subject = Bytes(format_title(aspect.format)).append(" ").append(aspect.what);
    // An order of insertion is now and then sorted by chance, which must not make a finding of its own.
    const bool is_order = aspect.kind == Kind::key_order;
    Point point{.kind = aspect.kind,
                .subject = subject,
                .topic = subject,
                .hidden_by = aspect.hidden_by,
                .may_be_noise = is_order,
                .one_for_the_run = is_order};
    const Partition groups = refine(partitions, labels);
    point.stances.reserve(groups.size());
    for (std::size_t voice = 0; voice < groups.size(); ++voice) {
      if (groups[voice] == abstains) continue;
      std::ranges::sort(marks[voice]);
      point.stances.push_back({.voice = voice,
                               .group = groups[voice],
                               .label = labels[voice],
                               .variant = labels[voice],
                               .marks = std::move(marks[voice])});
    }
    judge_.rule(point);
  }
  gathered_.clear();
}

}  // namespace wireprobe
