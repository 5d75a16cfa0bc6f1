#include "diff/classify/judge.hpp"

#include <set>

#include "diff/classify/gist.hpp"
#include "probe/protocol/values.hpp"

namespace wireprobe::classify {
namespace {

bool is_undivided(const Point& point) {
  return all_alike(point.behaviours, [](const Behaviour& behaviour) { return behaviour.group; });
}

/// Each sample goes with the steady servers that did what it did, or else with the first of them.
Partition parted_by(const Partition& groups, const noise::Sampling& sampling, const Partition& sides) {
  std::map<int, int> side_by_group;
  for (std::size_t server = 0; server < sampling.size(); ++server) {
    if (sides[server] != abstains) side_by_group[groups[sampling[server].range.begin]] = sides[server];
  }
  return partition_by(groups, [&](int group) { return side_by_group[group]; });
}

}  // namespace

noise::Sampling Judge::sampling_of(std::span<const std::size_t> samples) const {
  noise::Sampling sampling;
  for (std::size_t index = 0; index < samples.size(); ++index) {
    const Sample& sample = site_.samples[samples[index]];
    if (index == 0 || sample.server != site_.samples[samples[index - 1]].server)
      sampling.push_back({{index, index}, sample.taken, sample.is_stored, sample.is_seconded});
    ++sampling.back().range.end;
  }
  return sampling;
}

noise::Sampling Judge::sampling_of(const Point& point) const {
  std::vector<std::size_t> samples;
  samples.reserve(point.behaviours.size());
  for (const Behaviour& behaviour : point.behaviours) samples.push_back(behaviour.sample);
  noise::Sampling sampling = sampling_of(samples);
  for (noise::ServerSamples& server : sampling)
    server.is_seconded |= server.is_stored && point.behaviours[server.range.begin].is_constant;
  return sampling;
}

bool Judge::varies(const Point& point) const {
  return std::ranges::adjacent_find(point.behaviours, [&](const Behaviour& one, const Behaviour& next) {
           return one.group != next.group &&
                  site_.samples[one.sample].server == site_.samples[next.sample].server;
         }) != point.behaviours.end();
}

Partition Judge::rule(const Point& point) {
  Partition together(point.behaviours.size(), 0);
  if (is_undivided(point)) return together;
  if (ignores(site_.probe.settings, point.kind)) {
    set_aside(point, describe({.kind = point.kind}));
    return together;
  }
  explain(point);
  note_varied(point);
  const noise::Sampling sampling = sampling_of(point);
  const Partition groups = point.groups();
  const auto [difference, instability] = noise::steadiness_of(sampling, groups);
  const noise::Contrast choices = point.has_many_choices || !varies(point)
                                      ? noise::Contrast{}
                                      : noise::contrast_choices(sampling, groups);
  seen_.is_doubtful |= difference.is_doubtful || instability.is_doubtful || choices.is_doubtful;
  if (instability.differs()) observe_unstable(point, sampling, instability);
  if (choices.differs()) observe_choices(point, sampling, choices);
  if (!difference.differs()) {
    if (!instability.differs() && !choices.differs()) note_noise(point);
    return together;
  }
  observer_.add_difference(point, sampling, difference);
  return parted_by(groups, sampling, difference.sides);
}

void Judge::rule_varying(const Point& point, const noise::Sifted& sifted,
                         const std::function<Marks(std::size_t, const std::vector<Span>&)>& marks_of) {
  Point noisy = point;
  noisy.behaviours[0].marks = marks_of(0, sifted.varying[0]);
  if (ignores(site_.probe.settings, point.kind)) return set_aside(noisy, describe({.kind = point.kind}));
  explain(point);
  note_varied(noisy);
  if (!sifted.instability.differs()) note_noise(point);
  seen_.is_doubtful |= sifted.difference.is_doubtful || sifted.instability.is_doubtful;

  const noise::Sampling sampling = sampling_of(point);
  const auto narrowed_to = [&](const noise::MarkedContrast& contrast) {
    Point narrow = point;
    narrow.whole_reply = false;
    const Partition groups =
        partition_by(contrast.labels, [](const Bytes& label) { return std::string_view(label); });
    for (std::size_t index = 0; index < narrow.behaviours.size(); ++index) {
      Behaviour& behaviour = narrow.behaviours[index];
      behaviour.group = groups[index];
      behaviour.label = brief(contrast.labels[index]);
      behaviour.marks = marks_of(index, contrast.marks[index]);
      if (behaviour.wording.empty() && !behaviour.variant.empty()) behaviour.variant = behaviour.label;
    }
    return narrow;
  };
  if (sifted.instability.differs())
    observe_unstable(narrowed_to(sifted.instability), sampling, sifted.instability);
  if (!sifted.difference.differs()) return;
  Point rest = narrowed_to(sifted.difference);
  rest.amid_noise = true;
  observer_.add_difference(rest, sampling, sifted.difference);
}

void Judge::rule_fault(const Point& point) {
  const auto is_fault = [](const Behaviour& behaviour) { return behaviour.group != 0; };
  const noise::Sampling sampling = sampling_of(point);
  const Partition groups = point.groups();
  std::vector<const Behaviour*> shown;
  noise::Contrast instability;
  for (const noise::ServerSamples& server : sampling) {
    const auto own = server.of(point.behaviours);
    const auto fault = std::ranges::find_if(own, is_fault);
    // A busy machine can make a step late, but it cannot make a server die or answer wrongly.
    const bool is_unsteady = point.kind == Kind::hang && noise::varies(server, groups);
    instability.sides.push_back(is_unsteady ? 1 : 0);
    if (!is_unsteady) shown.push_back(fault == own.end() ? own.data() : &*fault);
  }
  if (shown.size() < sampling.size()) observe_unstable(point, sampling, instability);
  if (std::ranges::any_of(shown, [&](const Behaviour* behaviour) { return is_fault(*behaviour); }))
    observer_.add(point, shown, partition_by(shown, [](const Behaviour* one) { return one->group; }), 0);
}

void Judge::set_aside(const Point& point, Bytes rule) {
  if (is_undivided(point)) return;
  explain(point);
  note_varied(point);
  // Only what would have been a finding without confirming is counted.
  const auto first_group = [&](const noise::ServerSamples& server) {
    return server.of(point.behaviours)[0].group;
  };
  if (!all_alike(sampling_of(point), first_group)) ++seen_.set_aside[std::move(rule)];
}

void Judge::explain(const Point& point) {
  trails_.resize(site_.samples.size());
  for (const Behaviour& behaviour : point.behaviours)
    trails_[behaviour.sample] = trails_[behaviour.sample] * 0x100000001b3 + behaviour.group + 1;
}

void Judge::note_varied(const Point& point) {
  const Behaviour& first = point.behaviours.front();
  const auto differs_from_first = [&](const Behaviour& other) {
    return other.group != first.group && site_.samples[other.sample].server == site_.samples[0].server;
  };
  if (first.sample == 0 && std::ranges::any_of(point.behaviours, differs_from_first))
    varied_.push_back(first.marks);
}

void Judge::note_noise(const Point& point) {
  ++seen_.set_aside["noise " + (point.topic.empty() ? Bytes(name_of(point.kind)) : point.topic)];
  const bool is_known = !seen_.noise.empty() && seen_.noise.back().step == site_.step &&
                        seen_.noise.back().conn == site_.conn && seen_.noise.back().topic == point.topic;
  if (!is_known) seen_.noise.push_back({site_.step, Bytes(site_.conn), point.topic});
}

/// Each server is labelled with all that it does, since the sample that is shown is a matter of luck.
void Judge::observe_choices(const Point& point, const noise::Sampling& sampling,
                            const noise::Contrast& contrast) {
  Point choices = point;
  choices.amid_noise = true;
  choices.whole_reply = false;
  for (const noise::ServerSamples& server : sampling) {
    std::set<std::string_view> done;
    for (const Behaviour& own : server.of(point.behaviours))
      done.insert(own.variant.empty() ? own.label : own.variant);
    Behaviour& shown = choices.behaviours[server.range.begin];
    shown.label = brief(noise::describe_choices(done));
    shown.variant = shown.wording = "";
  }
  observer_.add_difference(choices, sampling, contrast);
}

void Judge::observe_unstable(const Point& point, const noise::Sampling& sampling,
                             const noise::Contrast& contrast) {
  if (ignores(site_.probe.settings, Kind::unstable)) {
    ++seen_.set_aside[describe({.kind = Kind::unstable})];
    return;
  }
  observer_.add_unstable(point, sampling, contrast);
}

Bytes Judge::gist(std::string_view wording) {
  if (!recently_sent_) recently_sent_.emplace(site_.probe, site_.step);
  return gist_of(wording, *recently_sent_);
}

}  // namespace wireprobe::classify
