#include "probe/report/verdicts.hpp"

#include <algorithm>
#include <map>
#include <set>
#include <utility>

namespace wireprobe {
namespace {

/// Takes the next run of digits off `version`, without its leading zeros. It is empty for 0 and at the end.
std::string_view take_number(std::string_view& version) {
  constexpr std::string_view digits = "0123456789";
  version.remove_prefix(std::min(version.find_first_of(digits), version.size()));
  version.remove_prefix(std::min(version.find_first_not_of('0'), version.size()));
  const std::string_view number = version.substr(0, version.find_first_not_of(digits));
  version.remove_prefix(number.size());
  return number;
}

Verdict start_verdict(const Rule& rule, const std::string& who, const std::optional<Claims>& claims) {
  Verdict verdict{.rule = rule, .who = who, .standing = Standing::violates_current, .claims = claims};
  if (claims) {
    verdict.standing =
        is_older_version(claims->version, rule.since) ? Standing::behind : Standing::violates_claimed;
  }
  return verdict;
}

bool fails_expectation(const Probe& probe, const Transcript& transcript) {
  return std::ranges::any_of(transcript.entries, [&](const Entry& entry) {
    return entry.step >= probe.setup_steps && std::ranges::any_of(entry.unmet, [](const std::string& what) {
             return !what.starts_with("save ");
           });
  });
}

/// A reused server may fail for what an earlier probe left, so fresh samples overrule it.
bool fails_expectation(const Probe& probe, const Capture& capture) {
  const bool all_reused = std::ranges::all_of(capture.samples, &Transcript::reused);
  return std::ranges::any_of(capture.samples, [&](const Transcript& sample) {
    return sample.reused == all_reused && fails_expectation(probe, sample);
  });
}

/// The codecs that answer for the failed checks of one case.
std::set<std::string> culprits(Side side, const std::vector<const Check*>& checks) {
  std::set<std::string> able_encoders;
  std::set<std::string> able_decoders;
  for (const Check* check : checks) {
    if (check->result != CheckResult::ok || !check->encoder) continue;
    able_encoders.insert(*check->encoder);
    able_decoders.insert(check->decoder);
  }
  const bool binds_encoder = side == Side::encoder || side == Side::round_trip;
  const bool binds_decoder = side == Side::decoder || side == Side::round_trip;
  std::set<std::string> blamed;
  for (const Check* check : checks) {
    if (check->result == CheckResult::ok) continue;
    const bool encoder_able = check->encoder && able_encoders.contains(*check->encoder);
    const bool decoder_able = able_decoders.contains(check->decoder);
    const bool encoder_cleared = !check->encoder || (encoder_able && !decoder_able);
    const bool decoder_cleared =
        check->result == CheckResult::encode_error || (decoder_able && !encoder_able);
    if (binds_encoder && !encoder_cleared) blamed.insert(*check->encoder);
    if (binds_decoder && !decoder_cleared) blamed.insert(check->decoder);
  }
  return blamed;
}

}  // namespace

bool is_older_version(std::string_view version, std::string_view than) {
  while (!version.empty() || !than.empty()) {
    const std::string_view ours = take_number(version);
    const std::string_view theirs = take_number(than);
    if (ours != theirs) return std::pair(ours.size(), ours) < std::pair(theirs.size(), theirs);
  }
  return false;
}

std::vector<Verdict> judge_servers(const Spec& spec, const std::vector<Server>& servers,
                                   const Recording& recording) {
  std::map<std::string_view, std::vector<std::size_t>> probes_by_rule;
  for (std::size_t probe = 0; probe < recording.probes.size(); ++probe) {
    if (!recording.probes[probe].rule.empty()) probes_by_rule[recording.probes[probe].rule].push_back(probe);
  }
  std::vector<Verdict> verdicts;
  for (const Rule& rule : spec.rules) {
    if (rule.side != Side::server) continue;
    for (std::size_t server = 0; server < recording.servers.size(); ++server) {
      const std::string& name = recording.servers[server];
      if (name.ends_with("@stored")) continue;
      const auto known = std::ranges::find(servers, name, &Server::name);
      Verdict verdict = start_verdict(rule, name, known == servers.end() ? std::nullopt : known->claims);
      for (const std::size_t probe : probes_by_rule[rule.id]) {
        if (fails_expectation(recording.probes[probe], recording.captures[probe][server])) {
          verdict.failed.push_back(recording.probes[probe].name);
        }
      }
      if (!verdict.failed.empty()) verdicts.push_back(std::move(verdict));
    }
  }
  return verdicts;
}

std::vector<Verdict> judge_codecs(const Spec& spec, const std::vector<Codec>& codecs,
                                  const std::vector<Case>& cases, const std::vector<Check>& checks) {
  std::map<std::string_view, std::vector<const Check*>> checks_by_case;
  for (const Check& check : checks) checks_by_case[check.case_name].push_back(&check);
  std::vector<Verdict> verdicts;
  for (const Rule& rule : spec.rules) {
    std::map<std::string, std::vector<std::string>> failed_by_codec;
    for (const Case& item : cases) {
      if (item.rule != rule.id) continue;
      for (const std::string& codec : culprits(rule.side, checks_by_case[item.name])) {
        failed_by_codec[codec].push_back(item.name);
      }
    }
    for (const Codec& codec : codecs) {
      const auto failed = failed_by_codec.find(codec.name);
      if (failed == failed_by_codec.end()) continue;
      verdicts.push_back(start_verdict(rule, codec.name, codec.claims));
      verdicts.back().failed = failed->second;
    }
  }
  return verdicts;
}

}  // namespace wireprobe
