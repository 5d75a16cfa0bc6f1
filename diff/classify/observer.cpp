#include "diff/classify/observer.hpp"

#include "probe/protocol/values.hpp"

namespace wireprobe::classify {
namespace {

bool same_members(const Group& left, const Group& right) {
  return left.servers == right.servers && left.samples == right.samples;
}

void append_marks(Group& group, const Group& more) {
  if (!more.decoded.empty()) group.decoded.resize(group.servers.size());
  for (std::size_t member = 0; member < more.servers.size(); ++member) {
    std::vector<Span>& marks = group.marks[member];
    for (const Span mark : more.marks[member]) {
      if (marks.empty() || marks.back() != mark) marks.push_back(mark);
    }
    const Decoded* decoded = more.decoded_of(member);
    if (decoded != nullptr && group.decoded[member].bytes == decoded->bytes)
      std::ranges::copy(decoded->marks, std::back_inserter(group.decoded[member].marks));
  }
}

}  // namespace

void Observer::add(const Point& point, const std::vector<const Behaviour*>& shown, const Partition& sides,
                   double chance) {
  Observation observation = observation_of(point, shown, sides, chance);
  observation.positions.reserve(shown.size());
  for (std::size_t index = 0; index < shown.size(); ++index) {
    const Behaviour& behaviour = *shown[index];
    observation.positions.push_back(
        {site_.samples[behaviour.sample].server, sides[index], behaviour.variant, behaviour.wording});
  }
  keep(std::move(observation));
}

void Observer::add_difference(const Point& point, const noise::Sampling& sampling,
                              const noise::Contrast& contrast) {
  std::vector<const Behaviour*> shown;
  Partition sides;
  for (std::size_t server = 0; server < sampling.size(); ++server) {
    if (contrast.sides[server] == abstains) continue;
    shown.push_back(&point.behaviours[sampling[server].range.begin]);
    sides.push_back(contrast.sides[server]);
  }
  add(point, shown, partition_by(sides, std::identity()), contrast.chance);
}

void Observer::add_unstable(const Point& point, const noise::Sampling& sampling,
                            const noise::Contrast& contrast) {
  std::vector<Position> positions;
  std::vector<const Behaviour*> shown;
  std::optional<bool> first_varies;
  for (const noise::ServerSamples& server : sampling) {
    const auto own = server.of(point.behaviours);
    const auto other =
        std::ranges::find_if(own, [&](const Behaviour& one) { return one.group != own[0].group; });
    const bool varies = other != own.end();
    if (!first_varies) first_varies = varies;
    positions.push_back({site_.samples[own[0].sample].server, varies == first_varies ? 0 : 1,
                         Bytes(name_of(point.kind)) + (varies ? " varies" : " steady")});
    shown.push_back(own.data());
    if (varies) shown.push_back(&*other);
  }
  const Partition sides = partition_by(shown, [](const Behaviour* behaviour) { return behaviour->group; });
  Observation observation = observation_of(point, shown, sides, contrast.chance);
  observation.kind = Kind::unstable;
  observation.positions = std::move(positions);
  observation.one_for_the_run = false;
  observation.advice = point.advice ? point.advice() : Advice{};
  keep(std::move(observation));
}

Observation Observer::observation_of(const Point& point, const std::vector<const Behaviour*>& shown,
                                     const Partition& sides, double chance) {
  Observation observation{.kind = point.kind, .topic = point.topic, .one_for_the_run = point.one_for_the_run};
  Occurrence& place = observation.occurrence;
  place.probe = site_.probe_index;
  place.step = site_.step;
  place.conn = site_.conn;
  place.subject = point.subject;
  place.whole_reply = point.whole_reply && !site_.samples[0].earlier_bytes;
  place.amid_noise = point.amid_noise;
  place.follows = point.follows;
  place.unnamed = point.unnamed;
  place.chance = chance;
  place.groups.resize(group_count(sides));
  for (std::size_t index = 0; index < shown.size(); ++index)
    add_member(place.groups[sides[index]], *shown[index]);
  return observation;
}

void Observer::add_member(Group& group, const Behaviour& behaviour) {
  const Sample& sample = site_.samples[behaviour.sample];
  if (group.servers.empty()) group.label = behaviour.label;
  group.servers.push_back(sample.server);
  group.samples.push_back(sample.index);
  const Marks& marks = behaviour.marks;
  std::vector<Span>& on_wire = group.marks.emplace_back(marks.on_wire);
  Decoded decoded;
  if (marks.decoded != nullptr) decoded = {copy_of(*marks.decoded), marks.in_decoded};
  // Bytes that were joined from several steps are in no one entry, so they are shown as decoded ones are.
  if (const std::size_t earlier = sample.earlier_bytes.value_or(0); earlier > 0 && sample.reply != nullptr) {
    if (!decoded.bytes) decoded = {copy_of(sample.reply->whole()), on_wire};
    for (Span& mark : on_wire)
      mark = {std::max(mark.begin, earlier) - earlier, std::max(mark.end, earlier) - earlier};
  }
  if (decoded.bytes || !group.decoded.empty()) {
    group.decoded.resize(group.servers.size());
    group.decoded.back() = std::move(decoded);
  }
}

std::shared_ptr<const Bytes> Observer::copy_of(const Source& source) {
  auto& copy = copies_[&source];
  if (!copy) copy = std::make_shared<const Bytes>(source.bytes());
  return copy;
}

/// The same again at this site, as for each element of a list, only adds marks.
void Observer::keep(Observation observation) {
  const Occurrence& place = observation.occurrence;
  for (auto [earlier, end] = by_topic_.equal_range(observation.topic); earlier != end; ++earlier) {
    Observation& known = seen_.differences[earlier->second];
    Occurrence& known_place = known.occurrence;
    if (known.kind != observation.kind || known.positions != observation.positions) continue;
    const bool shows_the_same = std::ranges::equal(known_place.groups, place.groups, same_members);
    if (!shows_the_same && known.kind != Kind::unstable) continue;
    for (std::size_t group = 0; shows_the_same && group < place.groups.size(); ++group) {
      append_marks(known_place.groups[group], place.groups[group]);
      // Amid noise the label is all that gets accepted, so it must stand for each element.
      Bytes& label = known_place.groups[group].label;
      if (place.amid_noise && label.find(place.groups[group].label) == Bytes::npos)
        label = brief(label + ", " + place.groups[group].label);
    }
    known_place.whole_reply |= place.whole_reply;
    known_place.amid_noise |= place.amid_noise;
    known_place.chance = std::max(known_place.chance, place.chance);
    if (known.advice) known.advice->add(*observation.advice);
    return;
  }
  by_topic_.emplace(observation.topic, seen_.differences.size());
  seen_.differences.push_back(std::move(observation));
}

}  // namespace wireprobe::classify
