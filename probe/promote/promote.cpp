#include "probe/promote/promote.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "probe/model/ascii.hpp"
#include "probe/promote/steps.hpp"
#include "probe/report/screen.hpp"
#include "probe/report/view/finding_view.hpp"
#include "probe/report/view/wording.hpp"

namespace wireprobe {
namespace {

constexpr std::size_t comment_width = 104;

/// What differs, who does what, and how to run the test.
std::string introduction(const Report& report, const FindingView& view, const PromotedTest& test,
                         const TestFile& file, const PromoteOptions& options) {
  std::string text;
  const auto paragraph = [&](const std::string& words) {
    for (const Line& line : wrap(hide_secrets(words, options.secrets), comment_width))
      text += text_of(line) + "\n";
    text += "\n";
  };
  paragraph(fmt::format("{}.", meaning_of(view.finding.kind)));
  if (!view.probe.note.empty()) paragraph(view.probe.note);
  Screen screen{{.width = comment_width}, label_width_for(report.recording.servers, comment_width)};
  for (const GroupView& group : view.groups)
    screen.row({group.who, view.reply(group, {screen.row_width(), 3})});
  text += hide_secrets(screen.take(), options.secrets) + "\n";
  paragraph(fmt::format("This test passes on {}{}. wireprobe promoted it from {}, in the probe {}.",
                        one_line(listing(test.passes)),
                        test.fails.empty() ? "" : ", and fails on " + one_line(listing(test.fails)),
                        view.finding.id, one_line(view.probe.name)));
  paragraph(fmt::format(
      "{}\nSERVER_COMMAND chooses the server: a shell command that gets $PORT and $DIR, and runs in "
      "SERVER_FOLDER.{}",
      options.language->usage(file),
      options.like.build.empty() ? "" : "\nBuild the default server first: " + one_line(options.like.build)));
  text.pop_back();
  std::vector<std::string> lines;
  for (const Line& line : wrap(text, text.size()))
    lines.push_back(
        runtime::trim(fmt::format(fmt::runtime(options.language->syntax().comment), text_of(line))));
  return join(lines, "\n");
}

std::vector<std::string> title_of(const FindingView& view, bool exact) {
  constexpr std::size_t longest_part = 40;
  std::vector<std::string> words = identifier_words(
      fmt::format("{} {} {}{}", view.probe.name.substr(0, longest_part), name_of(view.finding.kind),
                  view.place.subject.substr(0, longest_part), exact ? " exactly" : ""));
  if (is_digit(words[0][0])) words.insert(words.begin(), "probe");
  return words;
}

std::vector<std::string> asserted_words(const Assertion& assertion, bool exact) {
  if (assertion.repetition)
    return {fmt::format("{} answer at {} starts",
                        assertion.repetition->is_steady ? "the same" : "more than one", repeated_starts)};
  if (exact) return {"every byte but noise, and every ending"};
  std::vector<std::string> words;
  for (const Condition& condition : assertion.claims.back().conditions) words.push_back(condition.words);
  return words;
}

}  // namespace

PromotedTest promote(const Report& report, const Finding& finding, const PromoteOptions& options) {
  const Recording& recording = report.recording;
  const std::size_t like =
      std::ranges::find(recording.servers, options.like.name) - recording.servers.begin();
  if (like == recording.servers.size())
    throw Error(fmt::format("there is no server named {}; there are {}", options.like.name,
                            listing(recording.servers)));
  const Assertion assertion =
      choose_assertion(recording, finding, {like, options.exact, options.language->sees_truncation()});
  Finding at_place = finding;
  at_place.occurrences = {assertion.place};
  const FindingView view{report, at_place};

  PromotedTest test{.asserts = asserted_words(assertion, options.exact),
                    .passes = server_names(recording, assertion.passing),
                    .fails = server_names(recording, assertion.failing)};
  for (std::string& words : test.asserts) words = hide_secrets(words, options.secrets);
  Code code{options};
  TestFile file{.path = options.output,
                .title = title_of(view, options.exact),
                .steps = write_steps(recording, assertion, code)};
  file.start = write_start(recording, assertion, code);
  file.helpers = code.helpers;
  file.introduction = introduction(report, view, test, file, options);
  test.text = options.language->assemble(file);
  return test;
}

}  // namespace wireprobe
