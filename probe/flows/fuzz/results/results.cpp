#include "probe/flows/fuzz/results/results.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "diff/accepting.hpp"
#include "probe/flows/fuzz/results/expectation.hpp"
#include "probe/flows/fuzz/results/naming.hpp"
#include "probe/model/text.hpp"

namespace wireprobe {
namespace {

std::string listed(const ServerSet& members, const std::vector<std::string>& servers) {
  std::string text;
  for (const std::size_t server : members) text.append(text.empty() ? "" : ", ").append(servers[server]);
  return text;
}

/// The servers that take what the reference turns down.
ServerSet laxer_than(std::size_t reference, const Witness& witness) {
  const std::vector<Answer>& answers = witness.difference.answers;
  ServerSet laxer;
  for (std::size_t server = 0; reference < answers.size() && server < answers.size(); ++server) {
    if (server != reference && answers[server].accepts() && answers[reference].complains(answers[server]))
      laxer.push_back(server);
  }
  return laxer;
}

class Collector {
 public:
  explicit Collector(const ResultOptions& options)
      : options_(options),
        reference_(std::ranges::find(options.servers, options.reference) - options.servers.begin()) {
    results_.recording.servers = options.servers;
  }

  void add(const Witness& witness) {
    const bool is_pinned = needs_control(witness.difference.kind);
    const std::string name = name_for(witness);
    if (is_pinned && is_accepted_pin(name)) return;
    const auto [entry, is_new] =
        by_content_.try_emplace(fingerprint(witness.trial.input.probe), probes().size());
    const std::size_t index = entry->second;
    if (is_new) {
      add_probe(witness, 0, name,
                fmt::format("From {}{}.", witness.trial.input.seed, witness.is_shrunk ? "" : ", not shrunk"));
      note_laxness(witness, probes()[index]);
    }
    probes()[index].note += " " + account_of(witness.difference);
    own_ids_.insert(witness.difference.id);
    if (is_pinned) pin(witness, index);
  }

  FuzzResults finish() && {
    results_.comparison = compare(results_.recording, {.partial = true});
    std::vector<Finding>& findings = results_.comparison.findings;
    for (const Finding& finding : findings) {
      if (finding.kind == Kind::silence) expect_silence(finding);
    }
    std::erase_if(findings, [&](const Finding& finding) {
      return !is_about_the_input(finding.kind) || only_repeats_a_pin(finding) ||
             is_known(results_.recording, finding, options_.accepted);
    });
    findings.insert(findings.end(), pinned_.begin(), pinned_.end());
    std::ranges::stable_sort(findings, {}, &Finding::kind);
    return std::move(results_);
  }

 private:
  std::vector<Probe>& probes() { return results_.recording.probes; }

  std::string account_of(const Difference& difference) const {
    const Mask secrets{{}, options_.secrets};
    std::string text(name_of(difference.kind));
    if (!difference.where.subject.empty())
      text += fmt::format(" ({})", escape(secrets.apply(difference.where.subject).substr(0, 60)));
    const char* separator = ": ";
    for (const Group& group : difference.where.groups) {
      text += fmt::format("{}{}: {}", std::exchange(separator, "; "), listed(group.servers, options_.servers),
                          escape(secrets.apply(group.label).substr(0, 80)));
    }
    return text + ".";
  }

  void note_laxness(const Witness& witness, Probe& probe) {
    const ServerSet laxer = laxer_than(reference_, witness);
    if (laxer.empty()) return;
    const std::string text = fmt::format("{} accept{} what {} refuses", listed(laxer, options_.servers),
                                         laxer.size() == 1 ? "s" : "", options_.reference);
    probe.note += fmt::format(" {}.", text);
    results_.notes.push_back(fmt::format("{}: {}", probe.name, text));
  }

  void add_probe(const Witness& witness, std::size_t role, const std::string& name, std::string note) {
    Probe& probe = probes().emplace_back(witness.trial.recording.probes[role]);
    probe.name = name;
    for (int number = 2; !names_.insert(probe.name).second; ++number)
      probe.name = fmt::format("{}-{}", name, number);
    probe.note = std::move(note);
    results_.recording.captures.push_back(witness.trial.recording.captures[role]);
  }

  /// `run` shows a `split` or an `ignored-key` as a failed `expect`, so that is how it gets accepted.
  bool is_accepted_pin(const std::string& name) const {
    const auto pins = [&](const AcceptedContent& content) {
      return content.kind == Kind::expectation &&
             std::ranges::count(content.places, name, &AcceptedPlace::probe) > 0;
    };
    return std::ranges::any_of(options_.accepted, [&](const Acceptance& entry) {
      return std::ranges::any_of(entry.contents, pins);
    });
  }

  /// Adds the finding that compare() cannot see, the `expect` by which `run` sees it, and the control.
  void pin(const Witness& witness, std::size_t index) {
    const Difference& difference = witness.difference;
    auto finding = std::ranges::find(pinned_, difference.id, &Finding::id);
    if (finding == pinned_.end()) {
      finding = pinned_.insert(finding, {.id = difference.id,
                                         .kind = difference.kind,
                                         .subject = difference.where.subject,
                                         .confirmed = true});
      for (const Group& group : difference.where.groups) finding->groups.push_back(group.servers);
    }
    Occurrence& where = finding->occurrences.emplace_back(difference.where);
    where.probe = index;
    where.confirmed = true;
    pinned_places_.emplace(index, where.step);
    probes()[index].steps[where.step].expect = separating_expectation(witness);
    const std::string name = probes()[index].name;
    add_probe(witness, 1, name + "-control",
              fmt::format("As {}, but {}.", name,
                          difference.kind == Kind::split ? "in one write" : "with the real key"));
  }

  /// A server that minds a cut also differs there from one that does not.
  bool only_repeats_a_pin(const Finding& finding) const {
    return finding.kind != Kind::crash &&
           std::ranges::all_of(finding.occurrences, [&](const Occurrence& where) {
             return pinned_places_.contains({where.probe, where.step}) && !own_ids_.contains(finding.id);
           });
  }

  /// That no server answers a changed request is no surprise.
  void expect_silence(const Finding& finding) {
    for (const Occurrence& where : finding.occurrences) {
      std::optional<Expectation>& expect = probes()[where.probe].steps[where.step].expect;
      if (!expect) expect = {.text = ""};
    }
  }

  const ResultOptions& options_;
  std::size_t reference_;
  FuzzResults results_;
  std::map<std::string, std::size_t> by_content_;
  std::set<std::string> names_;
  std::vector<Finding> pinned_;
  std::set<std::pair<std::size_t, std::size_t>> pinned_places_;  ///< A probe and a step.
  std::set<std::string> own_ids_;                                ///< Of the witnesses' differences.
};

}  // namespace

FuzzResults results_of(const std::vector<Witness>& witnesses, const ResultOptions& options) {
  // A report shows a finding in the first probe that has it, which should be the simplest.
  std::vector<const Witness*> ordered;
  ordered.reserve(witnesses.size());
  for (const Witness& witness : witnesses) ordered.push_back(&witness);
  std::ranges::stable_sort(ordered, {},
                           [](const Witness* witness) { return probe_size(witness->trial.input.probe); });
  Collector collector(options);
  for (const Witness* witness : ordered) collector.add(*witness);
  return std::move(collector).finish();
}

}  // namespace wireprobe
