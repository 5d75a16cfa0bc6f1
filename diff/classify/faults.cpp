#include "diff/classify/faults.hpp"

#include "probe/model/ascii.hpp"
#include "probe/protocol/values.hpp"

namespace wireprobe::classify {
namespace {

/// `fault_of` gives the label of a sample that is at fault, and nothing for the others.
template <typename FaultOf>
Point fault_point(Kind kind, const Site& site, std::string_view otherwise, FaultOf fault_of) {
  std::vector<Bytes> faults{""};
  for (const Sample& sample : site.samples) faults.push_back(fault_of(*sample.entry));
  const Partition groups = partition_by(faults, std::identity());
  Point point{.kind = kind};
  for (std::size_t sample = 0; sample < site.samples.size(); ++sample) {
    const Bytes label = groups[sample + 1] == 0 ? Bytes(otherwise) : faults[sample + 1];
    point.behaviours.push_back(
        {.sample = sample, .group = groups[sample + 1], .label = label, .variant = label});
  }
  return point;
}

Bytes describe(const Step& step) {
  Bytes text;
  const auto add = [&](std::string_view what, std::string_view value) {
    text.append(text.empty() ? "" : ", ").append(what).append(brief(value));
  };
  if (const auto& expect = step.expect) {
    if (expect->text) add("expect: ", *expect->text);
    if (expect->match) add("match: ", *expect->match);
    if (expect->not_match) add("not: ", *expect->not_match);
    if (expect->end) add("end: ", name_of(*expect->end));
    for (const auto& [field, value] : expect->fields) add(field + ": ", value);
  }
  for (const Save& save : step.save)
    add("save " + save.name + ": ", save.regex.empty() ? save.field : save.regex);
  return text;
}

}  // namespace

Bytes death_of(const Entry& entry) {
  constexpr std::string_view status = "status ";
  const std::size_t code =
      entry.died.starts_with(status) ? whole_number(entry.died.substr(status.size())).value_or(0) : 0;
  return code > 128 && code <= 128 + 64 ? "signal " + std::to_string(code - 128) : entry.died;
}

void judge_crash(const Site& site, Observations& seen) {
  if (std::ranges::all_of(site.samples,
                          [](const Sample& sample) { return sample.entry->died == "status 0"; }))
    return;
  Judge(site, seen).rule_fault(fault_point(Kind::crash, site, "lives", death_of));
}

void judge_hang(const Site& site, Observations& seen) {
  Judge(site, seen).rule_fault(fault_point(Kind::hang, site, "in time", [](const Entry& entry) {
    return entry.timeout ? "times out" : "";
  }));
}

void judge_expectation(const Site& site, Observations& seen) {
  Point point = fault_point(Kind::expectation, site, "as expected",
                            [](const Entry& entry) { return entry.unmet.empty() ? "" : "not as expected"; });
  point.topic = point.subject = describe(site.probe.steps[site.step]);
  point.whole_reply = true;
  for (Behaviour& behaviour : point.behaviours) {
    const std::size_t size = site.samples[behaviour.sample].entry->bytes.size();
    if (behaviour.group != 0 && size > 0) behaviour.marks.on_wire = {{0, size}};
  }
  Judge(site, seen).rule_fault(point);
}

}  // namespace wireprobe::classify
