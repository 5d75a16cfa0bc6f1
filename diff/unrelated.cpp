#include <algorithm>
#include <map>
#include <set>

#include "diff/causes.hpp"
#include "diff/classify/probe_walk.hpp"
#include "probe/model/ascii.hpp"
#include "probe/model/text.hpp"

namespace wireprobe {
namespace {

using Words = std::set<Bytes>;

/// With more sets of words than this, the words are data that follows the input, and the cause is one.
constexpr std::size_t most_causes = 12;
constexpr std::size_t longest_read = 0x10000;

/// In lower case. One with a digit is a number or an id, and is left out.
void add_words(std::string_view text, Words& words) {
  text = text.substr(0, longest_read);
  for (auto end = text.begin(); end != text.end();) {
    const auto begin = std::find_if(end, text.end(), is_alphanumeric);
    end = std::find_if_not(begin, text.end(), is_alphanumeric);
    if (begin != end && std::none_of(begin, end, is_digit)) words.insert(to_lower({begin, end}));
  }
}

Words words_said(const Recording& recording, const Occurrence& place, const Group& group) {
  Words words;
  const Transcript& sample = recording.captures[place.probe][group.servers.front()].samples[group.sample(0)];
  const Entry* entry = find_entry(sample, place.step, place.conn);
  if (place.amid_noise || entry == nullptr || group.decoded_of(0) != nullptr) {
    add_words(group.label, words);
    return words;
  }
  for (const Span mark : group.marks.front()) add_words(mark.of(entry->bytes), words);
  return words;
}

/// Finds the words that some servers say and others do not, less those that the probe itself sent.
class TellingWords {
 public:
  explicit TellingWords(const Recording& recording) : recording_(recording) {}

  Words of(const Occurrence& place) {
    std::map<Bytes, std::size_t> counts;
    for (const Group& group : place.groups) {
      for (const Bytes& word : words_said(recording_, place, group)) ++counts[word];
    }
    Words telling;
    for (const auto& [word, count] : counts) {
      if (count < place.groups.size() && !sent_in(place.probe).contains(word)) telling.insert(word);
    }
    return telling;
  }

 private:
  const Words& sent_in(std::size_t probe) {
    if (probe != probe_) {
      probe_ = probe;
      sent_.clear();
      for (const Step& step : recording_.probes[probe].steps)
        for_each_part(step.parts, [&](const Part& part) { add_words(part.bytes, sent_); });
    }
    return sent_;
  }

  const Recording& recording_;
  std::size_t probe_ = SIZE_MAX;
  Words sent_;
};

struct Cause {
  Words words;
  std::vector<std::size_t> members;
};

/// Places that share a telling word have one cause. So have those with none, which differ in numbers, in
/// punctuation or in what they echo. Returns nothing if there are too many.
std::vector<Cause> causes_in(const Cluster& cluster, const std::vector<Observation>& observations,
                             TellingWords& telling) {
  std::vector<Cause> causes;
  for (const std::size_t member : cluster.members) {
    Cause own{telling.of(observations[member].occurrence), {member}};
    if (own.words.empty()) own.words.emplace();
    const auto related = std::ranges::stable_partition(causes, [&](const Cause& cause) {
      return std::ranges::none_of(own.words, [&](const Bytes& word) { return cause.words.contains(word); });
    });
    for (Cause& cause : related) {
      if (cause.members.size() > own.members.size()) std::swap(cause, own);
      own.words.merge(cause.words);
      std::ranges::copy(cause.members, std::back_inserter(own.members));
    }
    causes.erase(related.begin(), related.end());
    causes.push_back(std::move(own));
    if (causes.size() > most_causes) return {};
  }
  return causes;
}

}  // namespace

void split_unrelated(const Recording& recording, const std::vector<Observation>& observations,
                     std::vector<Cluster>& clusters) {
  TellingWords telling{recording};
  const auto is_unnamed_value = [&](std::size_t member) {
    return observations[member].kind == Kind::value && observations[member].occurrence.unnamed;
  };
  std::vector<Cluster> parts;
  for (Cluster& cluster : clusters) {
    std::vector<Cause> causes;
    if (cluster.members.size() > 1 && std::ranges::all_of(cluster.members, is_unnamed_value))
      causes = causes_in(cluster, observations, telling);
    if (causes.size() < 2) {
      parts.push_back(std::move(cluster));
      continue;
    }
    for (auto& [words, members] : causes) {
      std::ranges::sort(members);
      parts.push_back(
          {.id = finding_id(Kind::value, cluster.id + *words.begin()), .members = std::move(members)});
    }
  }
  clusters = std::move(parts);
}

}  // namespace wireprobe
