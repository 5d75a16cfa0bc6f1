#include "diff/lookup.hpp"

#include "probe/model/text.hpp"

namespace wireprobe {
namespace {

std::string id_lines(const std::vector<const Finding*>& findings) {
  constexpr std::size_t most_listed = 20;
  std::string lines;
  for (std::size_t index = 0; index < std::min(findings.size(), most_listed); ++index)
    lines += "\n  " + findings[index]->id;
  return findings.size() > most_listed ? lines + "\n  ..." : lines;
}

}  // namespace

FindingsById::FindingsById(const Comparison& comparison) : comparison_(comparison) {
  for (const Finding& finding : comparison.findings) by_id_.emplace(finding.id, &finding);
}

bool FindingsById::has(std::string_view prefix) const {
  const auto first = by_id_.lower_bound(prefix);
  return !prefix.empty() && first != by_id_.end() && first->first.starts_with(prefix);
}

const Finding& FindingsById::find(std::string_view prefix) const {
  std::vector<const Finding*> found;
  if (!has(prefix)) {
    for (const Finding& finding : comparison_.findings) found.push_back(&finding);
    throw Error(
        "no finding starts with '" + printable(prefix) + "'" +
        (found.empty() ? ": the captures show no difference" : "; the captures show:" + id_lines(found)));
  }
  for (auto next = by_id_.lower_bound(prefix); next != by_id_.end() && next->first.starts_with(prefix);
       ++next)
    found.push_back(next->second);
  if (found.size() == 1) return *found.front();
  throw Error("more than one finding starts with '" + printable(prefix) + "':" + id_lines(found));
}

}  // namespace wireprobe
