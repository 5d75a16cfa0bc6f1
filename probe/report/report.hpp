#pragma once

#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "diff/compare.hpp"
#include "probe/model/recording.hpp"
#include "probe/model/spec.hpp"

namespace wireprobe {

enum class Standing { behind, violates_claimed, violates_current };
constexpr auto names_of(Standing /*tag*/) { return names("behind", "violates-claimed", "violates-current"); }

inline bool is_citation_pending(const Rule& rule) { return rule.sections.empty() || rule.verified.empty(); }

struct Verdict {
  Rule rule;
  std::string who;
  Standing standing = Standing::violates_current;
  std::optional<Claims> claims;
  std::vector<std::string> failed;  ///< The probes or cases.
};

/// Gravest first.
enum class CheckResult { changed, encode_error, decode_error, ok };
constexpr auto names_of(CheckResult /*tag*/) {
  return names("changed", "encode-error", "decode-error", "ok");
}

/// One case through one encoder and one decoder.
struct Check {
  std::string case_name;
  std::optional<std::string> encoder;  ///< Empty for a `wire` case.
  std::string decoder;
  CheckResult result = CheckResult::ok;
  Bytes value;
  Bytes wire;
  Bytes decoded;
  Bytes problem;  ///< Where the value changed, or how the command failed and what it printed.
};

enum class Fate { noticed, survived, invalid };
constexpr auto names_of(Fate /*tag*/) { return names("noticed", "survived", "invalid"); }

struct Mutant {
  std::string file;
  std::size_t line = 0;
  Bytes change;
  Fate fate = Fate::invalid;
};

/// All that a command has to say. Every renderer reads it, and it alone decides the exit status.
struct Report {
  enum class Job { compare, roundtrip, mutate };
  Job job = Job::compare;
  Recording recording;  ///< Its `trouble` is the report's, for every job.
  Comparison comparison;
  std::string reference;
  std::map<std::string, std::string> programs;  ///< The executable behind each server, where known.
  std::vector<std::string> notes;
  std::vector<std::string> waits;  ///< For each server that was slow to probe: why, and what would cure it.
  std::vector<std::string> rerun;  ///< The words of a command that repeats the run, given `--only PROBE`.
  std::vector<Verdict> verdicts;
  std::vector<Check> checks;
  std::vector<Mutant> mutants;
};

/// 2 for trouble; else 1 for a finding that is not accepted, a failed check or a survivor; else 0.
int exit_status(const Report& report);

struct TerminalStyle {
  bool colour = false;
  std::size_t width = 100;
};

std::string render_terminal(const Report& report, TerminalStyle style);
std::string render_json(const Report& report);
std::string render_junit(const Report& report);
std::string render_markdown(const Report& report);
std::string render_html(const Report& report);

/// Every content and every place of one finding, for `show`.
std::string render_finding(const Report& report, const Finding& finding, TerminalStyle style);

/// What `accept` took: every content of each finding, a line for each.
std::string render_accepted(const Report& report, std::span<const Finding* const> findings, bool everywhere,
                            TerminalStyle style);

/// One probe's transcripts side by side, for `show`.
std::string render_transcripts(const Recording& recording, std::size_t probe, TerminalStyle style);

}  // namespace wireprobe
