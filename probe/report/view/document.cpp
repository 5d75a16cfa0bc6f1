#include "probe/report/view/document.hpp"

#include <fmt/format.h>

#include <set>

#include "probe/report/protocol_hints.hpp"
#include "probe/report/view/wording.hpp"

namespace wireprobe {
namespace {

std::string citation(const Rule& rule) {
  if (is_citation_pending(rule)) return "citation pending";
  return fmt::format("section{} {}, verified {}", rule.sections.size() == 1 ? "" : "s",
                     listing(rule.sections), rule.verified);
}

std::string claim(const std::optional<Claims>& claims) {
  if (!claims) return "no version";
  return fmt::format("version {} ({}, {})", claims->version,
                     claims->evidence.empty() ? "no evidence given" : claims->evidence,
                     claims->verified.empty() ? "not verified" : "verified " + claims->verified);
}

Card verdict_card(const Verdict& verdict, std::size_t width) {
  const Rule& rule = verdict.rule;
  const std::string since = rule.since.empty() ? "" : ", since " + rule.since;
  return {.topic = Card::Topic::verdict,
          .title = fmt::format("{}: {}", one_line(verdict.who), name_of(verdict.standing)),
          .subtitle = "on rule " + one_line(rule.id),
          .rows = {{"rule",
                    wrap(fmt::format("for the {}{}; {}", name_of(rule.side), since, citation(rule)), width)},
                   {"claims", wrap(claim(verdict.claims), width)},
                   {"fails", wrap(listing(verdict.failed), width)}}};
}

Card notes_card(const Report& report, std::size_t width) {
  Card card{.topic = Card::Topic::notes, .title = "about this run"};
  const auto add = [&](std::string_view label, std::string_view text) {
    if (card.rows.empty() || card.rows.back().label != label) card.rows.push_back({std::string{label}});
    for (Line& line : wrap(text, width)) card.rows.back().lines.push_back(std::move(line));
  };
  if (!report.reference.empty()) add("reference", one_line(report.reference));
  std::map<std::string, std::vector<std::string>> servers_by_program;
  for (const auto& [server, program] : report.programs) {
    if (!program.empty()) servers_by_program[program].push_back(server);
  }
  std::set<std::string> programs;
  for (const auto& [program, servers] : servers_by_program)
    programs.insert(listing(servers) + ": " + program);
  for (const std::string& program : programs) add("programs", one_line(program));
  for (const SetAside& aside : report.comparison.set_aside) {
    if (aside.differences == 0) continue;
    add("set aside",
        count_of(aside.differences, "difference") + " by " + shorten(one_line(aside.cause), 200));
  }
  for (const std::string& id : report.comparison.stale) {
    add("stale", one_line(id) + " no longer shows; delete it from accepted.yaml");
  }
  for (const std::string& note : report.notes) add("note", note);
  for (const std::string& hint : protocol_hints(report)) add("note", hint);
  return card;
}

std::string trouble_words(const std::vector<Trouble>& troubles) {
  std::set<std::string> servers;
  for (const Trouble& trouble : troubles) {
    if (!trouble.server.empty()) servers.insert(one_line(trouble.server));
  }
  const std::vector<std::string> names(servers.begin(), servers.end());
  return names.empty() ? "trouble" : "trouble with " + listing(names, 4);
}

}  // namespace

Card trouble_card(const Trouble& trouble) {
  // Messages quote commands and their output, which must stay as they were printed.
  return {.topic = Card::Topic::trouble,
          .title = "trouble",
          .subtitle = trouble.server.empty() ? "" : "with " + one_line(trouble.server),
          .rows = {{"", wrap(trouble.message, trouble.message.size() * 4)}}};
}

Document describe(const Report& report, CardRoom room) {
  Document document;
  const auto& troubles = report.recording.trouble;
  for (const Trouble& trouble : troubles) document.cards.push_back(trouble_card(trouble));
  switch (report.job) {
    case Report::Job::compare: describe_findings(report, room, document); break;
    case Report::Job::roundtrip: describe_checks(report, room, document); break;
    case Report::Job::mutate: describe_mutants(report, room, document); break;
  }
  if (!troubles.empty()) document.headline += "; incomplete, because of " + trouble_words(troubles);
  for (const Verdict& verdict : report.verdicts)
    document.cards.push_back(verdict_card(verdict, room.frame.width));
  if (Card notes = notes_card(report, room.frame.width); !notes.rows.empty()) {
    document.cards.push_back(std::move(notes));
  }
  if (!report.waits.empty()) {
    Card& card =
        document.cards.emplace_back(Card{.topic = Card::Topic::waits, .title = "why this run was slow"});
    for (const std::string& wait : report.waits) card.rows.push_back({"", wrap(wait, room.frame.width)});
  }
  return document;
}

std::string rerun_command(const Report& report, const Finding& finding) {
  std::string glob;
  for (const char letter : report.recording.probes[finding.occurrences.front().probe].name) {
    if (std::string_view{"*?[\\"}.find(letter) != std::string_view::npos) glob += '\\';
    glob += letter;
  }
  std::vector<std::string> words = report.rerun;
  words.insert(words.end(), {"--only", glob});
  return shell_command(words);
}

std::vector<const Row*> all_rows(const Card& card) {
  std::vector<const Row*> rows;
  for (const auto* part : {&card.input, &card.rows, &card.extras}) {
    for (const Row& row : *part) rows.push_back(&row);
  }
  return rows;
}

}  // namespace wireprobe
