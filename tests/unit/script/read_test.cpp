#include <gtest/gtest.h>

#include <random>

#include "probe/script/keys.hpp"
#include "probe/script/script.hpp"
#include "probe/store/files.hpp"

namespace wireprobe {
namespace {

using namespace std::chrono_literals;
using namespace std::string_literals;

const std::string data = WIREPROBE_SOURCE_DIR "/tests/unit/script/data";
const std::string every_key = data + "/every-key.yaml";

Bytes sent_by(const std::string& step) {
  const Script script = parse_script("probes:\n- name: p\n  steps:\n  - " + step + "\n", "p.yaml");
  return payload(script.probes.at(0).steps.at(0), "\r\n");
}

TEST(Script, SampleUsesEveryKeyOfTheTableAndTheSchemaHasThem) {
  const std::string text = read_file(every_key);
  const std::string schema = script_schema();
  for (const keys::Section* section : keys::all_sections) {
    for (const keys::Key* key : section->keys) {
      EXPECT_NE(text.find(std::string{key->name} + ':'), std::string::npos) << key->name;
      EXPECT_NE(schema.find('"' + std::string{key->name} + "\": {"), std::string::npos) << key->name;
    }
  }
}

TEST(Script, ReadsServers) {
  const Script script = read_script(every_key);
  ASSERT_EQ(script.servers.size(), 3);
  EXPECT_EQ(script.servers[0], (Server{.name = "short", .folder = script.folder, .run = "./server $PORT"}));
  const Server& full = script.servers[1];
  EXPECT_EQ(full.folder + "/data", script.folder);
  EXPECT_EQ(full.ready, R"(listening on \d+)");
  EXPECT_EQ(full.env, (Values{{"HOME", "${DIR}"}, {"EMPTY", ""}}));
  EXPECT_TRUE(full.files.at("etc/server.conf").ends_with("port ${PORT}\n\ndir ${DIR}\n"));
  EXPECT_EQ(full.claims, (Claims{"3.10", "its README", "2026-12-01"}));
  EXPECT_EQ(script.servers[2].address, (Address{"::1", 6380}));
  EXPECT_FALSE(script.servers[2].verify);
  EXPECT_TRUE(read_script(every_key, false).servers.empty());
}

TEST(Script, ProbesGetTheSetupAndTheDefaults) {
  const Script script = read_script(every_key);
  const Probe& own = script.probes.at(0);
  EXPECT_EQ(own.settings, (Settings{"\r\n", 50ms, 2s, {}, "resp"}));
  EXPECT_EQ(script.probes.at(1).settings, script.settings);
  EXPECT_EQ(script.settings.timeout, 1500ms);
  EXPECT_EQ(own.setup_steps, 2);
  EXPECT_FALSE(own.steps.at(1).compare);
  EXPECT_EQ(payload(own.steps.at(2), "\r\n"), "HELLO\r\n");
  EXPECT_EQ(own.steps.at(2).expect, (Expectation{"OK id=1\r\n", "^OK", "ERR", Ending::open}));
  EXPECT_EQ(payload(own.steps.at(6), "\r\n"), "HEAD\r\nxxx\0from a file\n"s);
  EXPECT_EQ(own.steps.at(6).then, Action::shutdown);
  EXPECT_EQ(script.probes.at(1).steps.at(3), (Step{.action = Action::wait, .conn = "", .wait = 20ms}));
  EXPECT_EQ(script.spec.rules.at(1).side, Side::decoder);
}

TEST(Script, TextIsSentAsTyped) {
  for (const std::string word :
       {"010", "1e3", "0x10", "1.10", "null", "Null", "NULL", "~", "no", "true", "-0"}) {
    EXPECT_EQ(sent_by("send: " + word), word);
    EXPECT_EQ(sent_by("{send: " + word + '}'), word);
    EXPECT_EQ(sent_by("send: &a " + word + " # comment"), word);
  }
  EXPECT_EQ(sent_by(R"(line: '{"a":"\n\xff"}')"), R"({"a":"\n\xff"})"
                                                  "\r\n");
  EXPECT_EQ(sent_by(R"(line: a\n)"), "a\\n\r\n");
  EXPECT_EQ(sent_by(R"(send: "a\\n")"), "a\\n");
  EXPECT_EQ(sent_by("send: |\n      \"a\\xff\n      'b"), "\"a\\xff\n'b\n");
  EXPECT_EQ(sent_by("send: 'it''s\n      folded'"), "it's folded");
  EXPECT_EQ(sent_by("send: 'as PyYAML\n\n      writes it\n\n      '"), "as PyYAML\nwrites it\n");
  EXPECT_EQ(sent_by("send: >+\n      a\n      b\n\n\n    conn: c"), "a b\n\n\n");
  EXPECT_EQ(sent_by("send: >2+\n       a\n      b\n"), " a\nb\n\n");
  EXPECT_EQ(sent_by("send: !!str 5"), "5");
  EXPECT_EQ(sent_by("hex: 0xFF, 0d0a:00"), "\xff\r\n\0"s);
}

TEST(Script, OnlyAHexEscapeInDoubleQuotesIsARawByte) {
  EXPECT_EQ(sent_by(R"(send: "\xff\u00ffÿ\\xff\x41\0\x80")"), "\xff\xc3\xbf\xc3\xbf\\xffA\0\x80"s);
  EXPECT_EQ(sent_by(R"(send: "\N\_\L\U0001F600\xfe")"), "\u0085\u00a0\u2028\U0001F600\xfe");
  EXPECT_EQ(sent_by(R"({conn: é, send: &raw "\xc3"})"), "\xc3");
  EXPECT_EQ(sent_by("send: \"\\xff\\\n      \\xfe\n      \\xfd\""), "\xff\xfe \xfd");
}

TEST(Script, HowTheFileWasSavedChangesNothing) {
  const std::string text = read_file(every_key);
  const Script clean = parse_script(text, every_key);
  for (const std::string line_end : {"\r\n", "\r"}) {
    std::string changed = "\xef\xbb\xbf";
    for (const char letter : text) changed += letter == '\n' ? line_end : std::string{letter};
    EXPECT_EQ(parse_script(changed, every_key), clean);
  }
  for (const std::string& changed : {"---\n" + text + "...\n", "%YAML 1.2\n---\n" + text + "---\n# end\n",
                                     text.substr(0, text.size() - 1)}) {
    EXPECT_EQ(parse_script(changed, every_key), clean);
  }
}

TEST(Script, MergesPreferOwnKeysThenEarlierMappings) {
  const Script script = parse_script(
      "x-a: &a {conn: a, line: first}\nx-b: &b {conn: b, repeat: 2}\n"
      "probes: [{name: p, steps: [{<<: [*a, *b], line: own}]}]",
      "p.yaml");
  EXPECT_EQ(script.probes[0].steps[0].conn, "a");
  EXPECT_EQ(payload(script.probes[0].steps[0], "\n"), "own\nown\n");
}

TEST(Script, ServerOption) {
  EXPECT_EQ(parse_server_option("old=A=1 ./run --port=$PORT").run, "A=1 ./run --port=$PORT");
  for (const char* bad : {"./run", "=./run", "old=", "./run --port=$PORT", "a@stored=./run"}) {
    EXPECT_THROW(parse_server_option(bad), Error) << bad;
  }
}

TEST(WriteScript, ReadsBackEqualFromAnotherFolder) {
  Script script = read_script(every_key);
  const std::string elsewhere = data + "/../copy.yaml";
  Script copy = parse_script(write_script(script, elsewhere, "Two\nlines\r: x"), elsewhere);
  for (Step& step : script.probes[0].steps) {
    for (Part& part : step.parts) part.form = part.form == Part::Form::file ? Part::Form::send : part.form;
  }
  copy.path = script.path;
  copy.folder = script.folder;
  EXPECT_EQ(copy, script);
}

TEST(WriteScript, IsReadable) {
  const std::string text = R"(# Why.
servers:
  old: ./old $PORT
probes:
  - name: first
    steps:
      - line: '{"a":"it''s"}'
      - {conn: b, send: "\xff\r\n", then: close}
      - send: "POST /a/long/path HTTP/1.1\r\n\
          Host: localhost\r\n\
          Content-Length: 3\r\n\r\n\
          \ ab"
)";
  EXPECT_EQ(write_script(parse_script(text, "p.yaml"), "p.yaml", "Why."), text);
}

TEST(WriteScript, AnyBytesSurviveAsNamesAndPayloads) {
  const std::vector<Bytes> pieces{
      " ",  "\n",   "\r\n", "\t",     "'",      "\"",     "\\",   "\\n",  "#",
      ": ", ":",    "- ",   "?",      ",",      "[",      "}",    "&",    "*",
      "!",  "|",    "%",    "---",    "<<",     "null",   "~",    "a",    "word word word word",
      "é",  "\xff", "\xc3", "\u0085", "\u2028", "\ufeff", "\x04", "\x7f", "${PORT}",
      "1"};
  std::mt19937 random{1};
  const auto text = [&](std::size_t most) {
    Bytes bytes;
    for (std::size_t count = 1 + random() % most; count > 0; --count)
      bytes += pieces[random() % pieces.size()];
    return bytes;
  };
  for (int round = 0; round < 1500; ++round) {
    const std::size_t most = round % 2 == 0 ? 3 : 40;
    Script script = parse_script("probes: []", "p.yaml");
    script.servers = {
        {.name = text(3), .folder = script.folder, .run = text(most), .files = {{"f", text(most) + '\n'}}}};
    const Step alone{.parts = {{.bytes = text(most)}}};
    const Step several{.conn = text(3),
                       .parts = {{Part::Form::line, text(most)}, {.bytes = text(most)}},
                       .expect = Expectation{.text = text(most)}};
    script.probes = {
        {.name = text(most), .note = text(most), .settings = {.eol = text(3)}, .steps = {alone, several}}};
    const std::string written = write_script(script, "p.yaml");
    ASSERT_TRUE(parse_script(written, "p.yaml") == script) << written;
  }
}

}  // namespace
}  // namespace wireprobe
