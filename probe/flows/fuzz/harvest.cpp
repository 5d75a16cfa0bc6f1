#include "probe/flows/fuzz/harvest.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "probe/flows/fuzz/expectation.hpp"
#include "probe/flows/fuzz/outcome.hpp"
#include "probe/flows/fuzz/salt.hpp"
#include "probe/model/ascii.hpp"
#include "probe/model/text.hpp"

namespace wireprobe {
namespace {

bool is_own_kind(Kind kind) { return kind == Kind::split || kind == Kind::ignored_key; }

std::string slug(std::string_view text) {
  std::string name;
  for (const char byte : to_lower(text.substr(0, 60))) {
    if (is_alphanumeric(byte)) {
      name += byte;
    } else if (!name.empty() && name.back() != '-') {
      name += '-';
    }
  }
  for (std::size_t at = 0; (at = name.find(salt)) != std::string::npos;) name.erase(at, salt.size());
  if (name.ends_with('-')) name.pop_back();
  return name;
}

std::string title_of(const Discovery& discovery) {
  const FuzzCase& input = discovery.input;
  const Symptom& symptom = discovery.symptom;
  if (symptom.kind == Kind::split) return slug(symptom.subject);
  if (input.changes == 1) return slug(input.place.substr(0, 24) + " " + input.change);
  if (input.changes == 0) return slug(input.origin);
  const std::string_view kind = name_of(symptom.kind);
  return slug(fmt::format("{} {}", kind,
                          kind.ends_with(symptom.subject) ? input.origin : symptom.subject.substr(0, 24)));
}

std::string listed(const std::vector<std::size_t>& members, const std::vector<std::string>& servers) {
  std::string text;
  for (const std::size_t server : members) text.append(text.empty() ? "" : ", ").append(servers[server]);
  return text;
}

std::string account_of(const Symptom& symptom, const std::vector<std::string>& servers) {
  std::string text(name_of(symptom.kind));
  if (!symptom.subject.empty()) text += fmt::format(" ({})", escape(symptom.subject.substr(0, 60)));
  const char* separator = ": ";
  for (const Group& group : symptom.where.groups) {
    text += fmt::format("{}{}: {}", std::exchange(separator, "; "), listed(group.servers, servers),
                        escape(group.label.substr(0, 80)));
  }
  return text + ".";
}

/// The servers that take what the reference turns down.
std::vector<std::size_t> laxer_than(std::size_t reference, const Discovery& discovery) {
  const std::vector<Capture>& captures = discovery.evidence.captures[0];
  const Probe& probe = discovery.input.probe;
  const std::size_t step = discovery.symptom.where.step;
  std::vector<std::size_t> laxer;
  if (reference >= captures.size() || captures[reference].samples.empty()) return laxer;
  for (std::size_t server = 0; server < captures.size(); ++server) {
    if (server == reference || captures[server].samples.empty()) continue;
    const Transcript& own = captures[server].samples[0];
    if (accepts(probe, own, step) && complains(probe, captures[reference].samples[0], own, step)) {
      laxer.push_back(server);
    }
  }
  return laxer;
}

Finding own_finding(const Discovery& discovery, std::size_t probe) {
  const Symptom& symptom = discovery.symptom;
  Finding finding{
      .kind = symptom.kind, .subject = symptom.subject, .occurrences = {symptom.where}, .confirmed = true};
  for (const Group& group : symptom.where.groups) finding.groups.push_back(group.servers);
  const std::string culprits = listed(finding.groups[0], discovery.evidence.servers);
  finding.id = fmt::format("{}-{}", name_of(symptom.kind),
                           stable_hash(symptom.subject + '\n' + culprits).substr(0, 8));
  Occurrence& at = finding.occurrences[0];
  at.probe = probe;
  at.subject = symptom.subject;
  at.confirmed = true;
  return finding;
}

class Harvester {
 public:
  Harvester(const std::vector<std::string>& servers, const std::string& reference)
      : reference_(std::find(servers.begin(), servers.end(), reference) - servers.begin()) {
    result_.recording.servers = servers;
  }

  void add(const Discovery& discovery) {
    const std::vector<std::string>& servers = result_.recording.servers;
    const auto [entry, is_new] = by_content_.try_emplace(fingerprint(discovery.input.probe), probes().size());
    const std::size_t index = entry->second;
    if (is_new) {
      add_probe(discovery, 0, title_of(discovery),
                fmt::format("From {}{}.", discovery.input.origin, discovery.shrunk ? "" : ", not shrunk"));
      if (const std::vector<std::size_t> laxer = laxer_than(reference_, discovery); !laxer.empty()) {
        const std::string lax = fmt::format("{} accept{} what {} refuses", listed(laxer, servers),
                                            laxer.size() == 1 ? "s" : "", servers[reference_]);
        probes()[index].note += fmt::format(" {}.", lax);
        result_.notes.push_back(fmt::format("{}: {}", probes()[index].name, lax));
      }
    }
    probes()[index].note += " " + account_of(discovery.symptom, servers);
    if (is_own_kind(discovery.symptom.kind)) pin(discovery, index);
  }

  Harvest finish(const CompareOptions& options) && {
    result_.comparison = compare(result_.recording, options);
    std::vector<Finding>& findings = result_.comparison.findings;
    std::erase_if(findings, [](const Finding& finding) { return finding.kind == Kind::expectation; });
    findings.insert(findings.end(), own_findings_.begin(), own_findings_.end());
    std::stable_sort(findings.begin(), findings.end(),
                     [](const Finding& left, const Finding& right) { return left.kind < right.kind; });
    return std::move(result_);
  }

 private:
  std::vector<Probe>& probes() { return result_.recording.probes; }

  void add_probe(const Discovery& discovery, std::size_t role, const std::string& title, std::string note) {
    Probe& probe = probes().emplace_back(discovery.evidence.probes[role]);
    probe.name = title;
    for (int number = 2; !names_.insert(probe.name).second; ++number)
      probe.name = fmt::format("{}-{}", title, number);
    probe.note = std::move(note);
    result_.recording.captures.push_back(discovery.evidence.captures[role]);
  }

  /// Adds the finding that compare() cannot see, the `expect` by which `run` sees it, and the control.
  void pin(const Discovery& discovery, std::size_t index) {
    Finding finding = own_finding(discovery, index);
    const auto twin = std::find_if(own_findings_.begin(), own_findings_.end(),
                                   [&](const Finding& other) { return other.id == finding.id; });
    if (twin == own_findings_.end()) {
      own_findings_.push_back(std::move(finding));
    } else {
      twin->occurrences.push_back(finding.occurrences[0]);
    }
    probes()[index].steps[discovery.symptom.where.step].expect = separating_expectation(discovery);
    const std::string name = probes()[index].name;
    const bool is_split = discovery.symptom.kind == Kind::split;
    add_probe(discovery, 1, name + "-control",
              fmt::format("As {}, but {}.", name, is_split ? "in one write" : "with the real key"));
  }

  std::size_t reference_;
  Harvest result_;
  std::map<std::string, std::size_t> by_content_;
  std::set<std::string> names_;
  std::vector<Finding> own_findings_;
};

}  // namespace

Harvest harvest(const std::vector<Discovery>& discoveries, const std::vector<std::string>& servers,
                const std::string& reference, const CompareOptions& options) {
  // A report shows a finding in the first probe that has it, which should be the simplest.
  std::vector<const Discovery*> ordered;
  ordered.reserve(discoveries.size());
  for (const Discovery& discovery : discoveries) ordered.push_back(&discovery);
  std::stable_sort(ordered.begin(), ordered.end(), [](const Discovery* left, const Discovery* right) {
    return probe_size(left->input.probe) < probe_size(right->input.probe);
  });
  Harvester harvester(servers, reference);
  for (const Discovery* discovery : ordered) harvester.add(*discovery);
  return std::move(harvester).finish(options);
}

}  // namespace wireprobe
