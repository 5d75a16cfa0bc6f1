#include "probe/flows/roundtrip/roundtrip.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "probe/flows/roundtrip/equality.hpp"
#include "probe/flows/roundtrip/search.hpp"
#include "probe/model/parallel.hpp"
#include "probe/protocol/json/syntax.hpp"
#include "probe/report/verdicts.hpp"

namespace wireprobe {
namespace {

constexpr std::size_t most_generated = 100'000;

void require_checks(const Script& script, std::size_t generated) {
  const auto refuse = [&](std::string_view reason) {
    throw Error(fmt::format("{}: {}", script.path, reason));
  };
  if (script.codecs.empty()) refuse("there are no `codecs`; each needs an `encode` and a `decode` command");
  if (script.cases.empty() && generated == 0) refuse("there are no `cases`; add some, or pass --cases N");
  if (generated > most_generated) refuse(fmt::format("--cases is at most {} for roundtrip", most_generated));
  if (std::ranges::all_of(script.codecs, &std::string::empty, &Codec::decode))
    refuse("no codec has `decode`");
  const bool encodes = !std::ranges::all_of(script.codecs, &std::string::empty, &Codec::encode);
  if (!encodes && generated > 0) refuse("--cases needs a codec that has `encode`");
  for (const Case& item : script.cases) {
    if (!parse_json(item.value)) refuse(fmt::format("the `value` of case {} is not JSON", item.name));
    if (!encodes && !item.wire)
      refuse(fmt::format("case {} has no `wire`, and no codec has `encode`", item.name));
  }
}

/// The cases that every pair got right: values made from the others would only fail again.
std::vector<Case> passed_cases(std::vector<Case> cases, const std::vector<Check>& checks) {
  std::set<std::string_view> failed;
  for (const Check& check : checks) {
    if (check.result != CheckResult::ok) failed.insert(check.case_name);
  }
  std::erase_if(cases, [&](const Case& item) { return failed.contains(item.name); });
  return cases;
}

void withdraw_troubled(Report& report) {
  for (const Trouble& trouble : report.recording.trouble) {
    std::erase_if(report.checks, [&](const Check& check) {
      return check.encoder == trouble.server || check.decoder == trouble.server;
    });
  }
}

}  // namespace

Report roundtrip(Engine& engine, const Script& script, const RoundtripOptions& options) {
  check_comparison_is_lossless();
  require_checks(script, options.generated);
  Report report{.job = Report::Job::roundtrip};
  std::vector<Trouble>& trouble = report.recording.trouble;
  std::vector<Codec> codecs;
  for (const Codec& codec : script.codecs) {
    report.recording.servers.push_back(codec.name);
    if (auto failure = engine.build(codec.name, codec.build, codec.folder)) {
      trouble.push_back(std::move(*failure));
    } else {
      codecs.push_back(codec);
    }
  }

  Filters filters(engine, {.workers = options.workers > 0 ? options.workers : 2 * usable_cores(),
                           .timeout = script.settings.timeout,
                           .on_progress = [&](std::size_t done) {
                             options.on_progress(count_of(done, "command") + " run");
                           }});
  report.checks = check_cases(filters, script.cases, codecs);
  if (options.generated > 0) {
    const std::vector<Case> examples = passed_cases(script.cases, report.checks);
    ValueSearch search =
        search_values(filters, generate_cases(options.generated, options.seed, examples), codecs);
    std::ranges::move(search.checks, std::back_inserter(report.checks));
    if (search.repeats > 0) {
      report.notes.push_back(fmt::format("left out: {} failing in the same way as one shown",
                                         count_of(search.repeats, "generated value")));
    }
  }
  std::ranges::move(filters.trouble(), std::back_inserter(trouble));
  withdraw_troubled(report);
  report.verdicts = judge_codecs(script.spec, codecs, script.cases, report.checks);
  return report;
}

}  // namespace wireprobe
