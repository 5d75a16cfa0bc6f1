#include <fmt/format.h>

#include <algorithm>
#include <pugixml.hpp>
#include <set>
#include <sstream>

#include "probe/report/report.hpp"
#include "probe/report/screen.hpp"

namespace wireprobe {
namespace {

constexpr TerminalStyle plain_text{.colour = false, .width = 120};
constexpr std::size_t label_width = 24;

std::string card_text(const Card& card) {
  Screen screen{plain_text, label_width};
  screen.card(card);
  return screen.take();
}

/// One <testsuite>, which keeps its own counts. All text must be visible already: XML has no way to hold
/// most control characters.
class Suite {
 public:
  explicit Suite(pugi::xml_node node) : node_(node) {
    for (const char* count : {"tests", "failures", "errors", "skipped"}) node_.append_attribute(count) = 0;
  }

  pugi::xml_node pass(std::string_view group, const std::string& name) {
    count("tests");
    pugi::xml_node test = node_.append_child("testcase");
    test.append_attribute("classname") = fmt::format("wireprobe.{}", group).c_str();
    test.append_attribute("name") = name.c_str();
    return test;
  }

  /// `outcome` is "failure", "error" or "skipped".
  void add(const std::string& outcome, std::string_view group, const std::string& name,
           const std::string& message, const std::string& text = {}) {
    count(outcome == "skipped" ? outcome : outcome + "s");
    pugi::xml_node child = pass(group, name).append_child(outcome.c_str());
    child.append_attribute("message") = message.c_str();
    if (!text.empty()) child.text() = text.c_str();
  }

 private:
  void count(const std::string& name) {
    pugi::xml_attribute attribute = node_.attribute(name.c_str());
    attribute = attribute.as_uint() + 1;
  }

  pugi::xml_node node_;
};

/// A probe with a finding is told through that finding. One that some server never answered is no pass.
void add_probes(const Report& report, Suite& suite) {
  const Recording& recording = report.recording;
  std::set<std::size_t> differing;
  for (const Finding& finding : report.comparison.findings) {
    for (const Occurrence& place : finding.occurrences) {
      if (!finding.accepted) differing.insert(place.probe);
    }
  }
  for (std::size_t probe = 0; probe < recording.probes.size(); ++probe) {
    if (differing.contains(probe)) continue;
    const std::string name = one_line(recording.probes[probe].name);
    if (recording.trouble.empty()) {
      suite.pass("probes", name);
    } else {
      suite.add("skipped", "probes", name, "not fully compared, because of trouble");
    }
  }
}

void add_checks(const Report& report, const Document& document, Suite& suite) {
  std::map<std::string, std::string> text_by_case;
  for (const Card& card : document.cards) {
    if (card.topic == Card::Topic::failed_case) text_by_case[card.title] = card_text(card);
  }
  for (const Check& check : report.checks) {
    const std::string case_name = one_line(check.case_name);
    const std::string name =
        one_line(fmt::format("{}: {} to {}", check.case_name, check.encoder.value_or("wire"), check.decoder));
    if (check.result == CheckResult::ok) {
      suite.pass("roundtrip", name);
    } else {
      suite.add("failure", "roundtrip", name, std::string{name_of(check.result)}, text_by_case[case_name]);
    }
  }
}

void add_mutants(const Report& report, Suite& suite) {
  for (const Mutant& mutant : report.mutants) {
    const std::string name =
        shorten(one_line(fmt::format("{}:{}: {}", mutant.file, mutant.line, mutant.change)), 400);
    switch (mutant.fate) {
      case Fate::noticed: suite.pass("mutate", name); break;
      case Fate::survived:
        suite.add("failure", "mutate", name, "survived: no probe notices this defect");
        break;
      case Fate::invalid: suite.add("skipped", "mutate", name, "invalid: it does not build or start"); break;
    }
  }
}

}  // namespace

std::string render_junit(const Report& report) {
  const Document document =
      describe(report, {.frame = {.width = Screen{plain_text, label_width}.row_width(), .rows = 8},
                        .earlier_steps = 8,
                        .whole_request_rows = 4});
  pugi::xml_document xml;
  pugi::xml_node declaration = xml.append_child(pugi::node_declaration);
  declaration.append_attribute("version") = "1.0";
  declaration.append_attribute("encoding") = "UTF-8";
  pugi::xml_node root = xml.append_child("testsuites");
  pugi::xml_node node = root.append_child("testsuite");
  node.append_attribute("name") = "wireprobe";
  Suite suite{node};

  std::string output = document.headline + "\n";
  for (const Card& card : document.cards) {
    if (card.topic == Card::Topic::trouble) {
      const Lines& message = card.rows.front().lines;
      suite.add("error", "trouble", card.subtitle.empty() ? card.title : card.title + " " + card.subtitle,
                message.empty() ? "" : text_of(message.front()), card_text(card));
    } else if (card.topic == Card::Topic::finding) {
      suite.add("failure", "findings", card.title,
                (card.summary.empty() ? card.title : card.summary) + ", " + card.subtitle, card_text(card));
    } else if (card.topic == Card::Topic::accepted) {
      suite.add("skipped", "findings", card.title, "accepted: " + one_line(card.finding->why),
                card_text(card));
    } else if (card.topic == Card::Topic::verdict || card.topic == Card::Topic::notes ||
               card.topic == Card::Topic::waits) {
      output += "\n" + card_text(card);
    }
  }
  if (report.job == Report::Job::compare) add_probes(report, suite);
  add_checks(report, document, suite);
  add_mutants(report, suite);
  node.append_child("system-out").text() = output.c_str();
  for (const char* count : {"tests", "failures", "errors"}) root.append_copy(node.attribute(count));

  std::ostringstream out;
  xml.save(out, "  ");
  return std::move(out).str();
}

}  // namespace wireprobe
