#include <gtest/gtest.h>

#include <algorithm>

#include "probe/model/text.hpp"
#include "probe/report/report.hpp"
#include "probe/report/view/excerpt.hpp"
#include "probe/report/view/finding_view.hpp"
#include "probe/report/view/sent.hpp"
#include "probe/report/view/wording.hpp"
#include "probe/report/waits.hpp"

namespace wireprobe {
namespace {

using namespace std::string_literals;

std::string plain(const Lines& lines) {
  std::string text;
  for (const Line& line : lines) {
    for (const Piece& piece : line) text += piece.tone == Tone::marked ? "«" + piece.text + "»" : piece.text;
    text += '\n';
  }
  return text;
}

std::string cut(std::string_view bytes, const std::vector<Span>& marks, Frame frame) {
  return plain(excerpt(bytes, marks, frame));
}

/// One probe of one step, and one finding in which each server stands alone with all of its reply marked.
Report report_of(const std::vector<std::pair<std::string, Bytes>>& replies) {
  Report report;
  report.recording.probes = {{.name = "ask", .steps = {{.parts = {{Part::Form::line, "ask"}}}}}};
  report.recording.captures.emplace_back();
  Finding finding{
      .id = "value-12345678", .kind = Kind::value, .occurrences = {{.conn = "main"}}, .confirmed = true};
  for (const auto& [server, reply] : replies) {
    const std::size_t index = report.recording.servers.size();
    report.recording.servers.push_back(server);
    report.recording.captures[0].push_back({{{.entries = {{.conn = "main", .bytes = reply}}}}});
    finding.groups.push_back({index});
    finding.occurrences[0].groups.push_back({.servers = {index}, .marks = {{{0, reply.size()}}}});
  }
  report.comparison.findings = {finding};
  return report;
}

std::vector<std::string> in_every_format(const Report& report) {
  return {render_terminal(report, {}), render_json(report), render_junit(report), render_markdown(report),
          render_html(report)};
}

TEST(Excerpt, KeepsShortRepliesOnOneLine) {
  EXPECT_EQ(cut("$3\r\n0.1\r\n", {{4, 7}}, {}), "$3\\r\\n«0.1»\\r\\n\n");
}

TEST(Excerpt, ShowsOnlyTheMarkedLinesOfALongReply) {
  EXPECT_EQ(cut("first line\nsecond line\nthird line\nfourth line\n", {{23, 28}}, {24, 2}),
            "…«third» line\\n…\n");
}

TEST(Excerpt, FindsAMarkInTheMiddleOfALongLine) {
  const Bytes bytes = Bytes(1000, 'a') + "B" + Bytes(1000, 'c');
  EXPECT_EQ(cut(bytes, {{1000, 1001}}, {20, 4}), "…aaaaaa«B»ccccccccccc…\n(2001 bytes in all)\n");
}

TEST(Excerpt, DumpsHexFromTheMarkedRow) {
  const Bytes bytes = Bytes(40, '\0') + "\xff" + Bytes(23, 'a');
  EXPECT_EQ(cut(bytes, {{40, 41}}, {50, 2, true}), "0028  «ff» 61 61 61 61 61 61 61  .aaaaaaa…\n");
}

TEST(Excerpt, NeverOutgrowsItsFrameAndAlwaysShowsTheFirstMark) {
  Bytes bytes;
  for (int round = 0; round < 40; ++round) bytes += "wide 漢字 \x01\xff\\"s + (round % 7 == 0 ? "\n" : "");
  for (const std::size_t width : {24, 45, 80}) {
    for (std::size_t at = 0; at < bytes.size(); ++at) {
      const Lines lines = excerpt(bytes, std::vector<Span>{{at, at + 1}}, {width, 3});
      ASSERT_LE(lines.size(), 4U);
      for (const Line& line : lines) ASSERT_LE(columns(line), width) << text_of(line);
      ASSERT_NE(plain(lines).find("«"), std::string::npos) << at;
      ASSERT_TRUE(is_utf8(plain(lines)));
    }
  }
}

TEST(Excerpt, TrimsWhatTwoTextsShare) {
  EXPECT_EQ(differing_part("abXcd", "abYYcd"), (Span{2, 3}));
  EXPECT_EQ(differing_part("aa", "aaa"), (Span{2, 2}));
  EXPECT_EQ(differing_part(Bytes(9000, 'a') + "X" + Bytes(9000, 'a'), Bytes(18001, 'a')), (Span{9000, 9001}));
}

TEST(Wording, QuotesCommandsForTheShell) {
  EXPECT_EQ(shell_command(std::vector<std::string>{"run", "a=b $PORT", "it's", "", "a\n'"}),
            R"(run 'a=b $PORT' 'it'\''s' '' $'a\n\'')");
}

TEST(Wording, DoesNotSpellOutARepeatedPayload) {
  const Probe probe{.steps = {{.conn = "w",
                               .parts = {{Part::Form::send, "GET /"}, {Part::Form::send, "x", 200'000'000}},
                               .then = Action::shutdown}}};
  EXPECT_EQ(plain(describe_step(probe, 0, {})), "w: GET /x(×200000000)  200000005 bytes  then half-closes\n");
}

TEST(ExitStatus, TroubleOutranksFindings) {
  Report report = report_of({{"a", "1"}, {"b", "2"}});
  EXPECT_EQ(exit_status(report), 1);
  report.comparison.findings[0].accepted = true;
  EXPECT_EQ(exit_status(report), 0);
  report.recording.trouble = {{"c", "did not start"}};
  EXPECT_EQ(exit_status(report), 2);
}

TEST(ExitStatus, CountsFailedChecksAndSurvivors) {
  EXPECT_EQ(exit_status({.checks = {{.result = CheckResult::ok}}}), 0);
  EXPECT_EQ(exit_status({.checks = {{.result = CheckResult::ok}, {.result = CheckResult::changed}}}), 1);
  EXPECT_EQ(exit_status({.mutants = {{.fate = Fate::noticed}, {.fate = Fate::invalid}}}), 0);
  EXPECT_EQ(exit_status({.mutants = {{.fate = Fate::survived}}}), 1);
}

TEST(Terminal, PutsTheReferenceFirstAndPointsAtMarks) {
  Report report = report_of({{"a", "n 1\n"}, {"b", "n 22\n"}});
  report.comparison.findings[0].occurrences[0].groups[1].marks = {{{2, 4}}};
  report.reference = "b";
  EXPECT_EQ(render_terminal(report, {}), R"(2 servers, 1 probe: 1 finding

value-12345678   in ask, step 1
  sent           ask\r\n
  b (reference)  n 22\n
                   ^^
  a              n 1\n

about this run
  reference      b

In each row, servers with the same letter behave alike; a dash takes no part.
finding         b  a
value-12345678  A  B  in ask
)");
}

TEST(Terminal, EndsWithWhyAServerWasWaitedFor) {
  const std::map<std::string, std::size_t> waits{{"it is busy", 1}, {"it has a foreign socket", 5}};
  EXPECT_EQ(explain_waits("a", 12, waits, {}), std::nullopt);
  Report report = report_of({{"a", "1"}, {"b", "2"}});
  report.waits = {explain_waits("a", 10, waits, {{"it has a foreign socket", "Close it"}}).value_or("")};
  EXPECT_TRUE(
      render_terminal(report, {})
          .ends_with("  a was waited for in 6 of 10 steps, because it has a foreign socket. Close it.\n"));
}

TEST(Terminal, MarksWhatDecidesAReply) {
  Report report =
      report_of({{"a", "HTTP/1.1 200 OK\r\nContent-Length: 2\r\n\r\nhi"}, {"b", "-ERR no such key\r\n"}});
  report.comparison.findings[0].occurrences[0].kind = Kind::reply;
  const FindingView view{report, report.comparison.findings[0]};
  EXPECT_EQ(plain(view.reply(view.groups[0], {})),
            "HTTP/1.1 «200» OK\\r\\nContent-Length: 2\\r\\n\\r\\nhi\n");
  EXPECT_EQ(plain(view.reply(view.groups[1], {})), "«-ERR» no such key\\r\\n\n");
}

TEST(Terminal, ShowsADifferenceInsideACodedBodyDecoded) {
  Report report = report_of({{"a", "\x1f\x8b\x01"}, {"b", "\x1f\x8b\x02"}});
  for (Group& group : report.comparison.findings[0].occurrences[0].groups) {
    group.label = std::to_string(5 + group.servers[0]);
    group.decoded = {{std::make_shared<Bytes>(R"({"price":)" + group.label + "}"), {{9, 10}}}};
  }
  const FindingView view{report, report.comparison.findings[0]};
  EXPECT_EQ(plain(view.reply(view.groups[1], {})), "{\"price\":«6»}  (decoded)\n");
}

TEST(Terminal, SaysWhenATimerActedAndWhichAlertCame) {
  Report report = report_of({{"a", ""}, {"b", ""}});
  report.comparison.findings[0].occurrences[0].kind = Kind::timing;
  Entry& first = report.recording.captures[0][0].samples[0].entries[0];
  Entry& second = report.recording.captures[0][1].samples[0].entries[0];
  first.end = second.end = Ending::fin;
  first.after = Duration{5003};
  second.after = Duration{75'020};
  second.alert = "certificate required";
  const std::string text = render_terminal(report, {});
  EXPECT_NE(text.find("nothing, closes after 5 s\n"), std::string::npos) << text;
  EXPECT_NE(text.find("with the TLS alert certificate required after 75 s\n"), std::string::npos) << text;
  EXPECT_NE(render_json(report).find(R"("after_ms":5003)"), std::string::npos);
}

TEST(Terminal, ARowIsTrueOfEveryServerThatItNames) {
  Report report = report_of({{"a", ""}, {"b", ""}, {"c", "hi"}});
  Occurrence& place = report.comparison.findings[0].occurrences[0];
  place.groups = {{.servers = {0, 1}}, {.servers = {2}}};
  Entry& first = report.recording.captures[0][0].samples[0].entries[0];
  Entry& second = report.recording.captures[0][1].samples[0].entries[0];
  first.end = Ending::fin;
  EXPECT_NE(render_terminal(report, {}).find("a b           nothing\n"), std::string::npos);
  place.kind = Kind::timing;
  second.end = Ending::fin;
  first.after = Duration{75'000};
  second.after = Duration{60'000};
  EXPECT_NE(render_terminal(report, {}).find("nothing, closes after 60 s to 75 s\n"), std::string::npos);
}

TEST(Sent, IsWhatReallyWentOut) {
  Report report = report_of({{"a", "1"}, {"b", "2"}});
  report.recording.captures[0][0].samples[0].entries[0].sent = "ask for-a\r\n";
  report.recording.captures[0][1].samples[0].entries[0].sent = "ask for-b\r\n";
  EXPECT_NE(render_terminal(report, {}).find("ask for-a"), std::string::npos);
  EXPECT_NE(render_transcripts(report.recording, 0, {}).find("sent to b     ask for-b"), std::string::npos);
}

TEST(Sent, KeepsThePointOfALongRequestAndItsBody) {
  const auto shown = [](const Bytes& headers) {
    const Bytes request =
        "POST /orders HTTP/1.1\r\nHost: shop.example\r\nUser-Agent: curl/8\r\nAccept: */*\r\n" + headers +
        "Content-Length: 7\r\n\r\n{\"n\":1}";
    const Probe probe{.steps = {{.parts = {{Part::Form::send, request}}}}};
    return plain(describe_step(probe, 0, {.frame = {70, 4}, .whole_up_to = 1}));
  };
  EXPECT_EQ(shown("If-Match: 7\r\n"), "POST /orders HTTP/1.1\\r\\n…If-Match: 7\\r\\n…\\r\\n{\"n\":1}\n");
  Bytes many;
  for (int index = 0; index < 20; ++index) many += "X-Trace-" + std::to_string(index) + ": 0123456789\r\n";
  const std::string text = shown(many);
  EXPECT_TRUE(text.starts_with("POST /orders") && text.ends_with("{\"n\":1}\n")) << text;
  EXPECT_EQ(std::ranges::count(text, '\n'), 4);
}

TEST(Terminal, SaysWhoseReplyStandsForAMixedGroup) {
  Report report = report_of({{"a", "n  1"}, {"b", "n 1"}, {"c", "n 1"}, {"d", "n 2"}});
  report.comparison.findings[0].occurrences[0].groups = {{.servers = {0, 1, 2}}, {.servers = {3}}};
  EXPECT_NE(render_terminal(report, {}).find("n 1  (from b)\n"), std::string::npos);
}

TEST(EveryFormat, CutsHugeRepliesDownToTheDifference) {
  const Bytes filler(1 << 20, 'x');
  const Report report = report_of({{"a", filler + "LEFT" + filler}, {"b", filler + "right" + filler}});
  for (const std::string& text : {render_terminal(report, {}), render_junit(report), render_markdown(report),
                                  render_html(report), render_transcripts(report.recording, 0, {})}) {
    EXPECT_LT(text.size(), 30'000U);
    EXPECT_NE(text.find("LEFT"), std::string::npos) << text;
  }
}

TEST(EveryFormat, TellsAllThatTheReportHolds) {
  for (const auto job : {Report::Job::compare, Report::Job::roundtrip, Report::Job::mutate}) {
    Report report = report_of({{"a", "1"}, {"b", "2"}});
    report.job = job;
    report.recording.trouble = {{"c", "TROUBLE"}};
    report.comparison.set_aside = {{"CAUSE", 3}};
    report.comparison.stale = {"STALE"};
    report.comparison.findings[0].advice = "ADVICE";
    report.programs = {{"a", "PROGRAM"}};
    report.notes = {"NOTE"};
    report.waits = {"WAIT"};
    report.verdicts = {
        {{.id = "RULE"}, "a", Standing::behind, Claims{"3.0", "EVIDENCE", "2026-12-01"}, {"FAILED"}}};
    std::vector<std::string> words{"TROUBLE", "CAUSE",    "STALE",      "PROGRAM", "NOTE", "RULE",
                                   "behind",  "EVIDENCE", "2026-12-01", "pending", "WAIT"};
    if (job == Report::Job::compare) words.emplace_back("ADVICE");
    if (job == Report::Job::roundtrip) {
      report.checks = {
          {"CASE", "ENCODER", "DECODER", CheckResult::changed, "VALUE", "WIRE", "DECODED", "PROBLEM"}};
      words.insert(words.end(), {"CASE", "ENCODER", "DECODER", "VALUE", "WIRE", "DECODED", "PROBLEM"});
    }
    if (job == Report::Job::mutate) {
      report.mutants = {{"FILE", 7, "CHANGE", Fate::survived}};
      words.insert(words.end(), {"FILE", "CHANGE"});
    }
    for (const std::string& text : in_every_format(report)) {
      for (const std::string& word : words)
        EXPECT_NE(text.find(word), std::string::npos) << word << " in " << text;
    }
  }
}

TEST(EveryFormat, LetsNoControlByteThroughFromAnyField) {
  const Bytes bad = "a\x1b[2J\r\0\xff\xc2\x9b\xe2\x80\xae"s;
  for (const auto job : {Report::Job::compare, Report::Job::roundtrip, Report::Job::mutate}) {
    Report report = report_of({{bad, bad}, {"b", "plain"}});
    report.job = job;
    report.reference = bad;
    report.recording.probes[0] = {
        .name = bad, .note = bad, .steps = {{.conn = bad, .parts = {{Part::Form::send, bad}}}}};
    report.recording.trouble = {{bad, bad}};
    Finding& finding = report.comparison.findings[0];
    finding.subject = finding.advice = finding.why = finding.occurrences[0].groups[0].label = bad;
    finding.occurrences[0].subject = bad;
    finding.occurrences[0].accepted_as = {{{bad}, bad}};
    finding.occurrences.push_back(finding.occurrences[0]);
    finding.occurrences[1].subject += "other";
    report.comparison.findings.push_back(report.comparison.findings[0]);
    report.comparison.findings[1].accepted = true;
    report.comparison.set_aside = {{bad, 1}};
    report.comparison.stale = report.waits = report.notes = report.rerun = {bad};
    report.programs = {{bad, bad}};
    report.verdicts = {
        {{bad, bad, Side::server, {bad}, bad}, bad, Standing::behind, Claims{bad, bad, bad}, {bad}}};
    report.checks = {{bad, bad, bad, CheckResult::changed, bad, bad, bad, bad}};
    report.mutants = {{bad, 1, bad, Fate::survived}};
    auto texts = in_every_format(report);
    texts.push_back(render_transcripts(report.recording, 0, {}));
    const Finding* first = report.comparison.findings.data();
    texts.push_back(render_finding(report, *first, {}));
    texts.push_back(render_accepted(report, {&first, 1}, false, {}));
    for (const std::string& text : texts) EXPECT_TRUE(printable(text) == text) << printable(text);
  }
}

TEST(Mutants, TheScoreIsRoundedDownAndLeavesOutInvalidOnes) {
  Report report{.job = Report::Job::mutate, .mutants = {999, {.fate = Fate::noticed}}};
  report.mutants.push_back({.fate = Fate::survived});
  report.mutants.resize(1500, {.fate = Fate::invalid});
  EXPECT_TRUE(render_terminal(report, {})
                  .starts_with("1500 mutants: 999 noticed, 1 survived, 500 invalid; score 99%\n"));
}

}  // namespace
}  // namespace wireprobe
