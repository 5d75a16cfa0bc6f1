#include "diff/classify/partition.hpp"

namespace wireprobe {

Partition refine(std::span<const Partition> partitions, std::span<const Bytes> labels) {
  if (partitions.size() == 1) return partitions[0];
  struct Gathering {
    std::vector<int> groups;  ///< Where it stands in each of the partitions.
    std::string_view label;
  };
  const auto presence = [&](std::size_t member) {
    return std::ranges::count_if(partitions, [&](const Partition& one) { return one[member] != abstains; });
  };
  // Those of whom most is known go first, so that the others have something to join.
  std::vector<std::pair<std::ptrdiff_t, std::size_t>> members;
  for (std::size_t member = 0; member < labels.size(); ++member) {
    if (const auto times = presence(member); times > 0) members.emplace_back(-times, member);
  }
  std::ranges::sort(members);

  std::vector<Gathering> gatherings;
  Partition refined(labels.size(), abstains);
  for (const auto& [times, member] : members) {
    auto home = std::ranges::find_if(gatherings, [&, member = member](const Gathering& gathering) {
      bool met = false;
      for (std::size_t index = 0; index < partitions.size(); ++index) {
        if (partitions[index][member] == abstains || gathering.groups[index] == abstains) continue;
        if (partitions[index][member] != gathering.groups[index]) return false;
        met = true;
      }
      return met || gathering.label == labels[member];
    });
    if (home == gatherings.end()) {
      home = gatherings.insert(home, {std::vector(partitions.size(), abstains), labels[member]});
    }
    for (std::size_t index = 0; index < partitions.size(); ++index) {
      home->groups[index] = std::max(home->groups[index], partitions[index][member]);
    }
    refined[member] = static_cast<int>(home - gatherings.begin());
  }
  return refined;
}

}  // namespace wireprobe
