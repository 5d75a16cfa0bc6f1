#include <gtest/gtest.h>

#include <set>

#include "probe/protocol/typed_lengths.hpp"
#include "probe/script/script.hpp"

namespace wireprobe {
namespace {

using namespace std::string_literals;

std::string script_with(const std::vector<std::string>& steps) {
  std::string text = "probes:\n  - name: p\n    steps:\n";
  for (const std::string& step : steps) text += "      - " + step + '\n';
  return text;
}

Probe probe_with(const std::vector<std::string>& steps) {
  return parse_script(script_with(steps), "p.yaml").probes.at(0);
}

Bytes sent_by(const std::string& step) {
  const Step read = probe_with({step}).steps.at(0);
  EXPECT_EQ(payload_size(read, "\r\n"), payload(read, "\r\n").size()) << step;
  return payload(read, "\r\n", {{"PORT", "80"}, {"T", "abc"}}, [](const Part& part) {
    return part.form == Part::Form::host ? "h" : "Cookie: for " + part.bytes + "\r\n";
  });
}

TEST(Length, HasEverySpelling) {
  const std::vector<std::pair<std::string, Bytes>> spellings{
      {"u16be", "\x01\x2c"},        {"u24be", "\0\x01\x2c"s}, {"u32be", "\0\0\x01\x2c"s},
      {"u16le", "\x2c\x01"},        {"u24le", "\x2c\x01\0"s}, {"u32le", "\x2c\x01\0\0"s},
      {"varint", "\xac\x02"},       {"decimal", "300"},       {"hex", "12c"},
      {"websocket", "\xfe\x01\x2c"}};
  for (const auto& [name, bytes] : spellings)
    EXPECT_EQ(sent_by("{length: " + name + ", plus: 297, between: ':', of: '${T}'}"), bytes + ":abc") << name;
  EXPECT_EQ(sent_by("{length: u8, plus: -1, of: [{length: u8, of: [{line: a}]}], repeat: 2}"),
            "\3\3a\r\n\3\3a\r\n");
  EXPECT_EQ(spell_length(LengthSpelling::websocket, 125), "\xfd");
  EXPECT_EQ(spell_length(LengthSpelling::websocket, 65536), "\xff\0\0\0\0\0\1\0\0"s);
  EXPECT_EQ(spell_length(LengthSpelling::varint, 127), "\x7f");
  EXPECT_FALSE(spell_length(LengthSpelling::u8, 256));
  EXPECT_FALSE(spell_length(LengthSpelling::decimal, -1));
}

TEST(HttpStep, AddsWhatIsNotGiven) {
  EXPECT_EQ(sent_by("http: GET /a?b"), "GET /a?b HTTP/1.1\r\nHost: h\r\nCookie: for /a\r\n\r\n");
  EXPECT_EQ(sent_by("{http: POST / HTTP/1.0, headers: {host: mine, Cookie: }}"),
            "POST / HTTP/1.0\r\nhost: mine\r\nContent-Length: 0\r\n\r\n");
  EXPECT_EQ(sent_by(R"({http: PUT /, headers: {A: [1, ""], Cookie: a=b}, json: '"${T}"'})"),
            "PUT / HTTP/1.1\r\nHost: h\r\nA: 1\r\nA: \r\nCookie: a=b\r\nContent-Type: application/json\r\n"
            "Content-Length: 5\r\n\r\n\"abc\"");
  EXPECT_EQ(sent_by("{http: PUT /, headers: {Content-Length: auto, Host: auto}, body: é}"),
            "PUT / HTTP/1.1\r\nCookie: for /\r\nContent-Length: 2\r\nHost: h\r\n\r\né");
  EXPECT_EQ(sent_by("{http: PUT /, headers: {Transfer-Encoding: chunked, Cookie: }, body: '0'}"),
            "PUT / HTTP/1.1\r\nHost: h\r\nTransfer-Encoding: chunked\r\n\r\n0");
  EXPECT_EQ(sent_by("frame: ${T}"), "\x81\x83\0\0\0\0abc"s);
}

TEST(HttpStep, IsWrittenBackAsItWasTyped) {
  const std::string text =
      script_with({"http: GET /a?b", "http: POST /", R"({http: POST /, json: '{"a":1}'})",
                   "{http: PUT / HTTP/1.0, headers: {Cookie: }, body: x}",
                   "{http: PUT /, headers: &headers1 {Content-Length: auto, Host: auto}, body: x}",
                   "{http: PUT /b, headers: *headers1}", "{http: GET /, headers: {A: [a, b]}}",
                   "websocket: /chat", "frame: hi", "command: date", "starttls: main"});
  EXPECT_EQ(write_script(parse_script(text, "p.yaml"), "p.yaml"), text);
}

TEST(HttpStep, PartsThatNoLongerMakeOneRequestAreStillWritten) {
  const Script script =
      parse_script(script_with({"send: [{http: GET /a}, {http: POST /b, body: x}]"}), "p.yaml");
  const Script copy = parse_script(write_script(script, "p.yaml"), "p.yaml");
  EXPECT_EQ(payload(copy.probes[0].steps[0], ""), payload(script.probes[0].steps[0], ""));
}

TEST(Fingerprint, TellsWhatIsComputedAndKeepsOldValues) {
  EXPECT_EQ(fingerprint(probe_with({"{line: 'GET ${ID}', save: {ID: '(.)'}, expect: ok}"})),
            stable_hash("send4:mainpayload11:GET ${ID}\r\nsave ID3:(.)text2:ok"));
  std::set<std::string> seen;
  for (const char* step :
       {"send: 4${T}", "{length: decimal, of: '${T}'}", "command: a", "command: b", "cookies: a",
        "{line: a, save: {A: {field: a}}}", "{line: a, save: {A: {field: b}}}",
        "{line: a, expect: {fields: {a: 1}}}", "{line: a, expect: {fields: {a: 2}}}"}) {
    EXPECT_TRUE(seen.insert(fingerprint(probe_with({step}))).second) << step;
  }
}

std::string misfits(const std::vector<std::string>& steps) {
  std::string text;
  for (const auto& [step, problem] : misfit_lengths(probe_with(steps)))
    text += std::to_string(step) + ": " + problem;
  return text;
}

TEST(TypedLengths, ArePointedOutIfTheyDoNotFit) {
  const std::string head = R"(POST / HTTP/1.1\r\ncontent-length: 3\r\nA: b\r\n\r\n)";
  const auto post = [&](const std::string& body) { return "send: \"" + head + body + '"'; };
  EXPECT_EQ(misfits({post("abc"), post("abc" + head + "abc"), post(""), "send: a", "send: bc"}), "");
  EXPECT_EQ(misfits({post("abc"), post("abcd")}), "1: Content-Length says 3, but the body has 4 bytes");
  EXPECT_EQ(misfits({post("ab"), post("abc")}), "0: Content-Length says 3, but the body has 2 bytes");
  EXPECT_EQ(misfits({post("${T}")}), "0: Content-Length says 3, but the size of the body depends on ${T}");
  EXPECT_EQ(misfits({"{http: PUT /, headers: {Content-Length: 9}, body: é}", "{http: PUT /, body: '${T}'}"}),
            "0: Content-Length says 9, but the body has 2 bytes");
  EXPECT_EQ(misfits({R"(send: "*2\r\n$3\r\nGET\r\n$3\r\na\r\n\r\n")"}), "");
  EXPECT_EQ(misfits({R"(send: "*2\r\n$4\r\nGET\r\n$1\r\nk\r\n")"}),
            "0: the RESP length says 4, but the string has 3 bytes");
}

}  // namespace
}  // namespace wireprobe
