#include <gtest/gtest.h>

#include "probe/script/script.hpp"

namespace wireprobe {
namespace {

std::string error_in(const std::string& text) {
  try {
    parse_script(text, "p.yaml");
  } catch (const Error& error) {
    return error.what();
  }
  return "no error";
}

/// The step stands on line 4.
std::string with_step(const std::string& step) { return "probes:\n- name: a\n  steps:\n  - " + step + "\n"; }

std::string first_line(const std::string& message) { return message.substr(0, message.find('\n')); }
std::string advice(const std::string& message) { return message.substr(message.rfind("\n  ") + 3); }

std::string times(std::size_t count, std::string_view text) {
  std::string all;
  while (count-- > 0) all += text;
  return all;
}

struct Refusal {
  std::string text;
  std::string_view problem;
};

TEST(ScriptErrors, GiveFileLineExcerptCaretAndAdvice) {
  EXPECT_EQ(error_in("\xef\xbb\xbf# é\r\n" + with_step("{conn: 日本, lien: PING}")),
            "p.yaml:5: unknown key \"lien\" in a step\n"
            "  5 |   - {conn: 日本, lien: PING}\n"
            "    |                  ^\n"
            "  Did you mean \"line\"?");
  EXPECT_EQ(error_in(with_step(R"(send: 'PING\r\n')")),
            R"(p.yaml:4: "send" ends in a backslash and an n, not in a line end
  4 |   - send: 'PING\r\n'
    |           ^
  Only double quotes turn \r\n into a line end: "PING\r\n". To keep the backslash, write "\\n".)");
}

TEST(ScriptErrors, CutALongLineDown) {
  EXPECT_LT(error_in(with_step("{line: " + times(5000, "x") + ", " + times(900, "é") + ": 1}")).size(), 600);
}

TEST(ScriptErrors, NameTheKeyThatALookalikeResembles) {
  const std::vector<std::pair<std::string, std::string>> lookalikes{
      {"cl\u200bose", "200B"}, {"clo\u0301se", "0301"}, {"ｃｌｏｓｅ", "FF43"},       {"close\u3164", "3164"},
      {"close\ufe0f", "FE0F"}, {"сlоѕе", "0441"},       {"\u00a0\u00a0close", "00A0"}};
  for (const auto& [key, code] : lookalikes) {
    EXPECT_EQ(advice(error_in(with_step(key + ": a"))),
              "Did you mean \"close\"? This holds the character U+" + code + "; type it again.");
  }
  EXPECT_EQ(advice(error_in(with_step("CLOSE: a"))), "Did you mean \"close\"?");
  EXPECT_EQ(advice(error_in("ignore: [{regex: a}]")),
            "The nearest is \"preset\". Use bytes, field, unordered, kind or preset.");
}

TEST(ScriptErrors, AnUnclosedQuoteIsReportedWhereItOpens) {
  for (const std::string quote : {"\"", "'"}) {
    const std::string later = "\n- name: b\n  steps:\n  - line: " + quote + 'x' + quote;
    for (const std::string& step : {"line: " + quote + "PING", "{line: " + quote + "PING}"}) {
      for (const std::string& rest : {std::string{}, later, later + later, "\n  - line: x" + quote}) {
        EXPECT_EQ(first_line(error_in(with_step(step + rest))), "p.yaml:4: this quote is not closed")
            << step << rest;
      }
    }
  }
}

TEST(ScriptErrors, InSteps) {
  const std::vector<Refusal> refusals{
      {"{line: PING\n  - line: x", "4: this { is not closed, or lacks a comma by line 5"},
      {R"(line: "\d")", "4: unknown escape in double quotes"},
      {"line: *3", "4: this alias has no anchor before it"},
      {"line: !x y", "4: a script takes no YAML tags"},
      {"line: Host: a", "4: a colon cannot stand here"},
      {R"(line: {"a":1})", R"(4: "line" takes text, but has a mapping)"},
      {R"(send: ["a"])", R"(4: each item of a "send" list is a part, such as {line: TEXT})"},
      {"line:\n    conn: a", R"(4: "line" takes text, but has nothing)"},
      {"line:PING", "4: a step must be a mapping, but here is text"},
      {"line: a\n    line: b", R"(5: duplicate key "line")"},
      {"line: a\n    send: b", R"(5: a step cannot have both "line" and "send")"},
      {"line: a\n\t- line: b", "5: YAML cannot be indented with tabs"},
      {"line: a\n---\nidle: 1s", "5: a second YAML document starts here"},
      {"line: \x04", "4: the control character 04 cannot stand in YAML"},
      {"line: caf\xe9", "4: the file is not UTF-8"},
      {"&a [*a]", "4: this alias stands inside its own anchor"},
      {"{line: a, until: '('}", R"(4: bad regex: "missing ): (")"},
      {"wait: 1", R"(4: "wait" takes a duration with a unit)"},
      {"{wait: 1s, expect: x}", R"(4: "expect" does not go with "wait")"},
      {"{line: a, then: reset, until: x}", R"(4: "until" does not go with "then: reset")"},
      {"{close: a, repeat: 2}", R"(4: "repeat" does not go with "close")"},
      {"{line: a, then: close}\n  - line: b", R"(5: the connection "main" was closed on line 4)"},
      {"{line: ab, split: [4]}", "4: a payload of 4 bytes cannot be cut at 4"},
      {"{line: abc, split: [2, 1]}", R"(4: the offsets of "split" must ascend)"},
      {"{line: a, repeat: 0}", R"(4: "repeat" takes a whole number from 1 to 268435456)"},
      {"{send: [{send: ab, repeat: 99999999}], repeat: 99999999}",
       "4: this step sends more than the limit of 256 MiB"},
      {"line:\u00a0PING", "4: this is a no-break space (U+00A0), where YAML needs a plain one"},
      {"{conn:\u202fa, line: b}", "4: this is a no-break space (U+202F), where YAML needs a plain one"},
      {"send:\u00a0\n\n      - line: a",
       "4: this is a no-break space (U+00A0), where YAML needs a plain one"},
      {"line: a\n```", "5: this is a Markdown fence, not YAML"},
      {"http: /a", R"(4: "http" takes a method and a path)"},
      {"{http: GET /, headers: {Accept: a, b}}", R"(4: the header "b" has no value)"},
      {"{http: GET /, json: {a: 1}}", R"(4: "json" takes text, but has a mapping)"},
      {"{http: GET /, json: a, body: b}", R"(4: "body" does not go with "json")"},
      {"{line: a, json: b}", R"(4: "json" does not go with "line")"},
      {"length: u8", R"(4: "length" needs the key "of")"},
      {"{length: u8, plus: 255, of: a}", "4: the length 256 does not fit in u8"},
      {"hex: ff f", R"(4: "f" is not a pair of hex digits)"},
      {"file: /nonexistent", "4: cannot read /nonexistent: No such file or directory"},
      {"{line: a, then: fin}", R"(4: "then" cannot be "fin")"},
      {"{line: a, compare: no}", R"(4: "compare" is either true or false)"},
      {"{line: a, save: {PORT: x}}", R"(4: "PORT" is set by wireprobe)"},
      {"line: a\n- {name: a, steps: [line: b]}", R"(5: a second probe is called "a")"},
      {"line: a\n  rule: r", R"(5: the spec has no rule "r")"},
  };
  for (const auto& [step, problem] : refusals) {
    EXPECT_EQ(first_line(error_in(with_step(step))), "p.yaml:" + std::string{problem});
  }
}

TEST(ScriptErrors, Elsewhere) {
  const std::vector<Refusal> refusals{
      {"# nothing\n", "1: the script is empty"},
      {",", "1: this does not fit what comes before it"},
      {std::string{"\xff\xfei\0d\0", 6}, "1: the file is UTF-16 or binary"},
      {"probes: [{name: a}]", R"(1: a probe needs the key "steps")"},
      {"probes: [{name: a, steps: []}]", "1: this probe has no steps"},
      {"idle: 0s", R"(1: "idle" leaves a server no time at all)"},
      {"port: 65536", R"(1: "port" takes a whole number from 1 to 65535)"},
      {R"(eol: '\r\n')", R"(1: "eol" ends in a backslash and an n, not in a line end)"},
      {"secrets: [$A]", R"(1: "$A" cannot name a variable)"},
      {"ignore: [kind: crash]", R"(1: findings of the kind "crash" cannot be ignored)"},
      {"servers: [a]", R"(1: "servers" takes a mapping, but has a list)"},
      {"servers:\n  a: x\n  a: y", R"(3: duplicate key "a")"},
      {"servers: {a: {build: x}}", "1: a server needs run or address"},
      {"servers: {a: {address: localhost}}", R"(1: "localhost" is not HOST:PORT)"},
      {"servers: {a: {address: 'h:1', stop: x}}", R"(1: "stop" does not go with "address")"},
      {"servers: {a: {run: x, files: {../f: x}}}", R"(1: "../f" is not a file inside $DIR)"},
      {"servers: {a: x}\nreference: b", R"(2: there is no server "b")"},
      {"spec: {rules: [{id: a, verified: 1/2/2026}]}", R"(1: "1/2/2026" is not a date)"},
      {"cases: [{name: a, value: abc}]", R"(1: "value" is not JSON: see byte 1)"},
  };
  for (const auto& [text, problem] : refusals)
    EXPECT_EQ(first_line(error_in(text)), "p.yaml:" + std::string{problem});
  EXPECT_EQ(error_in(R"(cases: [{name: a, value: 1e999}, {name: b, value: '"\ud800"'}])"), "no error");
}

TEST(ScriptErrors, PastALimit) {
  std::string bomb = "x-0: &a0 [x]\n";
  for (int level = 1; level < 30; ++level) {
    const std::string below = "*a" + std::to_string(level - 1);
    bomb += "x-" + std::to_string(level) + ": &a" + std::to_string(level) + " [" + times(9, below + ", ") +
            below + "]\n";
  }
  EXPECT_EQ(first_line(error_in(bomb)), "p.yaml:8: the script is too large, counting each alias as a copy");
  for (const std::string& deep : {times(40, "- "), times(5000, "["), times(1'000'000, "[")}) {
    EXPECT_EQ(first_line(error_in(deep)), "p.yaml:1: values are nested more than 32 deep");
  }
  EXPECT_EQ(error_in(with_step("line: '" + times(300'000, "[") + "'")), "no error");
}

}  // namespace
}  // namespace wireprobe
