#include <gtest/gtest.h>

#include <algorithm>
#include <set>

#include "fuzz_probes.hpp"
#include "probe/flows/fuzz/cases/salt.hpp"
#include "probe/flows/fuzz/operators/operators.hpp"
#include "probe/script/http_step.hpp"
#include "probe/script/script.hpp"

namespace wireprobe {
namespace {

using namespace std::string_literals;

std::vector<FuzzCase> cases_of(const Probe& probe, Approach approach, const Repertoire& repertoire = {}) {
  std::vector<FuzzCase> cases;
  for (const Change& change : changes_of(probe, 0, approach, repertoire))
    cases.push_back(changed({probe}, 0, change));
  return cases;
}

std::set<Bytes> variants_of(const Bytes& request, const Repertoire& repertoire = {}) {
  std::set<Bytes> variants;
  for (const FuzzCase& input : cases_of(probe_sending({request}), Approach::edit, repertoire))
    variants.insert(request_of(input.probe, 0));
  return variants;
}

Bytes without_key(const Bytes& request, const Bytes& key) {
  const std::vector<Probe> probes =
      with_controls({.probe = probe_sending({request}), .swap = KeySwap{"real", key}});
  return probes.size() == 3 ? request_of(probes[2], 0) : "no such key";
}

Probe parsed_probe(const std::string& steps) {
  return parse_script("probes: [{name: p, steps: [" + steps + "]}]", "probes.yaml").probes[0];
}

TEST(FuzzOperators, KeepTheLengthsAroundAnEditRight) {
  const auto grows = [](const Bytes& request, const Bytes& longer) {
    return variants_of(request).contains(longer);
  };
  const Bytes value = "v" + Bytes(15, 'a');
  EXPECT_TRUE(grows("*2\r\n$3\r\nGET\r\n$1\r\nv\r\n", "*2\r\n$3\r\nGET\r\n$16\r\n" + value + "\r\n"));
  EXPECT_TRUE(grows("set k 0 0 1\r\nv\r\n", "set k 0 0 16\r\n" + value + "\r\n"));
  EXPECT_TRUE(grows("PUT / HTTP/1.1\r\ncontent-length: 1\r\n\r\nv",
                    "PUT / HTTP/1.1\r\ncontent-length: 16\r\n\r\n" + value));
  EXPECT_TRUE(grows("\0\0\0\1v"s, "\0\0\0\x0c"s + value.substr(0, 12)));
}

TEST(FuzzOperators, LengthenALabelOfADnsName) {
  const Bytes head = "\x12\x34\1\0\0\1\0\0\0\0\0\0"s;
  const Bytes tail = "\4test\0\0\1\0\1"s;
  const std::vector<FuzzCase> cases =
      cases_of(probe_sending({head + "\1a" + tail}, "dns"), Approach::edit, {.only_in = {"dns.qry.name"}});
  const auto request = [](const FuzzCase& input) { return request_of(input.probe, 0); };
  EXPECT_EQ(std::ranges::count(cases, head + char{63} + Bytes(63, 'a') + tail, request), 1);
}

TEST(FuzzOperators, CoverJson) {
  const std::set<Bytes> variants = variants_of("{\"a\":1,\"b\":\"s\"}\r\n");
  for (const char* text :
       {R"({"a":2.5,"b":"s"})", R"({"a":-0,"b":"s"})", R"({"a":9007199254740993,"b":"s"})",
        R"({"a":NaN,"b":"s"})", R"({"a":"1","b":"s"})", R"({"a":1,"b":"s\ud800"})", R"({"a":1,"b":[]})",
        R"({"b":"s"})", R"({"a":1})", R"({"b":"s","a":1})", R"({"a":1,"a":7,"b":"s"})",
        R"({"a":1,"b":"s","nosuch":1})", R"({"a":1,"b":"s"}x)", "", "quit", "\xff\xfe\xfa"}) {
    EXPECT_TRUE(variants.contains(text + "\r\n"s)) << text;
  }
}

TEST(FuzzOperators, CoverHttpRespAndLines) {
  const std::set<Bytes> http = variants_of("GET /?a=1 HTTP/1.1\r\nHost: a\r\n\r\n");
  for (const char* text :
       {"GET /?a=1 HTTP/1.1\nHost: a\n\n", "GET /?a=1 HTTP/1.1\r\nHost : a\r\n\r\n",
        "GET /?a=1 HTTP/9.9\r\nHost: a\r\n\r\n", "GET /?a=-1 HTTP/1.1\r\nHost: a\r\n\r\n",
        "GET /?a=1 HTTP/1.1\r\nHost: a\r\nHost: x\r\n\r\n", "GET /?a=1 HTTP/1.1\r\n\r\n"}) {
    EXPECT_TRUE(http.contains(text)) << text;
  }
  const std::set<Bytes> resp = variants_of("*2\r\n$4\r\nECHO\r\n$1\r\n1\r\n");
  for (const char* text :
       {"*2\r\n$4\r\nECHO\r\n$3\r\n0.1\r\n", "*1\r\n$4\r\nECHO\r\n", "*2\r\n$4\r\nECHO\r\n$2\r\n1\r\n",
        "*3\r\n$4\r\nECHO\r\n$1\r\n1\r\n$6\r\nnosuch\r\n", "ECHO 1\r\n"}) {
    EXPECT_TRUE(resp.contains(text)) << text;
  }
  const std::set<Bytes> words = variants_of("move a b\r\n");
  for (const char* text :
       {"move b a\r\n", "move a\r\n", "move a a b\r\n", "move \"a\" b\r\n", "nosuch a b\r\n"}) {
    EXPECT_TRUE(words.contains(text)) << text;
  }
  const std::set<Bytes> file = variants_of("- a: x\n  b: false\n");
  for (const char* text :
       {"- a: x\n  b: no\n", "- a: x\n  b: false # x\n", "- a: x\n  b: false\n  b: true\n"}) {
    EXPECT_TRUE(file.contains(text)) << text;
  }
}

TEST(FuzzOperators, BorrowFromOtherRequests) {
  const Repertoire repertoire =
      repertoire_of({}, {probe_sending({"{\"op\":\"put\",\"ttl\":5}\r\n", "DEL k\r\n"})});
  const std::set<Bytes> json = variants_of("{\"op\":\"get\"}\r\n", repertoire);
  EXPECT_TRUE(json.contains("{\"op\":\"put\"}\r\n"));
  EXPECT_TRUE(json.contains("{\"op\":\"get\",\"ttl\":5}\r\n"));
  EXPECT_TRUE(variants_of("GET k\r\n", repertoire).contains("DEL k\r\n"));
}

TEST(FuzzOperators, KeepToTheChosenFields) {
  const Bytes head = "POST /a HTTP/1.1\r\nHost: a\r\nContent-Type: application/json\r\nContent-Length: ";
  const std::set<Bytes> variants = variants_of(head + "7\r\n\r\n{\"n\":1}", {.only_in = {"body*"}});
  EXPECT_TRUE(variants.contains(head + "9\r\n\r\n{\"n\":2.5}"));
  for (const Bytes& variant : variants) {
    const Bytes body = variant.substr(variant.find("\r\n\r\n") + 4);
    EXPECT_EQ(variant, head + std::to_string(body.size()) + "\r\n\r\n" + body);
  }
}

TEST(FuzzOperators, LeaveAnHttpStepComputed) {
  const Probe probe = parsed_probe(R"({http: POST /a, json: '{"t":"${TOKEN}","n":1}'})");
  std::set<Bytes> sent;
  for (const FuzzCase& input : cases_of(probe, Approach::edit, {.only_in = {"body*"}})) {
    EXPECT_TRUE(as_http_step(input.probe.steps[0].parts)) << input.changes[0].what.name;
    const Bytes bytes = payload(input.probe.steps[0], "", {{"TOKEN", "x"}});
    sent.insert(bytes.substr(bytes.find("Content-Length")));
  }
  EXPECT_TRUE(sent.contains("Content-Length: 17\r\n\r\n{\"t\":\"x\",\"n\":2.5}"));
}

TEST(FuzzOperators, RespellInlineCommandsAsArrays) {
  const Probe array = respelt(probe_sending({"SET k \"a b\"\r\n", "ECHO \"a\"b\r\n"}, "resp"), {});
  EXPECT_EQ(request_of(array, 0), "*3\r\n$3\r\nSET\r\n$1\r\nk\r\n$3\r\na b\r\n");
  EXPECT_EQ(request_of(array, 1), "ECHO \"a\"b\r\n");
}

TEST(FuzzOperators, WaitAtEachPointOnlyWhereThatIsCheap) {
  const Probe probe = probe_sending({"get ab\r\n"});
  EXPECT_TRUE(cases_of(probe, Approach::wait).empty());
  std::set<std::string> outlines;
  for (const FuzzCase& input : cases_of(probe, Approach::wait, {.waits = true})) {
    std::string outline;
    for (const Step& step : input.probe.steps)
      outline +=
          step.action == Action::send ? payload(step, "\r\n") : "<" + std::string(name_of(step.action)) + ">";
    outlines.insert(outline);
  }
  EXPECT_EQ(outlines, (std::set<std::string>{"get ab\r\n<wait>", "<connect><wait>get ab\r\n",
                                             "get <wait>ab\r\n", "get ab\r<wait>\n"}));
}

TEST(FuzzKeys, GoWithoutATrace) {
  EXPECT_EQ(without_key(R"({"aa":1, "bb":{"cc":2}})", "aa"), R"({"bb":{"cc":2}})");
  EXPECT_EQ(without_key(R"({"aa":1, "bb":{"cc":2}})", "bb"), R"({"aa":1})");
  EXPECT_EQ(without_key(R"({"aa":1, "bb":{"cc":2}})", "cc"), R"({"aa":1, "bb":{}})");
  EXPECT_EQ(without_key("- a: x\n  b: y\n", "a"), "- b: y\n");
  EXPECT_EQ(without_key("- a: x\n  b: y\n", "b"), "- a: x\n");
  EXPECT_EQ(without_key("GET /?a=1&b=2 HTTP/1.1\r\nX: x\r\n\r\n", "a"), "GET /?b=2 HTTP/1.1\r\nX: x\r\n\r\n");
  EXPECT_EQ(without_key("GET /?a=1&b=2 HTTP/1.1\r\nX: x\r\n\r\n", "X"), "GET /?a=1&b=2 HTTP/1.1\r\n\r\n");
}

TEST(FuzzKeys, HaveSevenLookalikesEachWithItsControls) {
  std::set<Bytes> keys;
  for (const FuzzCase& input : cases_of(probe_sending({"public: x\n#\n"}), Approach::edit)) {
    if (!input.swap) continue;
    keys.insert(input.swap->lookalike);
    EXPECT_EQ(request_of(with_controls(input).at(1), 0), "public: x\n#\n");
  }
  EXPECT_EQ(keys, (std::set<Bytes>{"public\u200b", "\u0440ublic", "public\u034f", "public\u3164",
                                   "public\ufe0f", "\uff50ublic", "Public"}));
}

TEST(FuzzRequests, LongRunsAreSpeltWithRepeat) {
  const Bytes request = "set " + Bytes(5000, 'a') + " x\r\n";
  const Probe probe = probe_sending({request});
  EXPECT_EQ(probe.steps[0].parts,
            (std::vector<Part>{
                {Part::Form::send, "set "}, {Part::Form::send, "a", 5000}, {Part::Form::line, " x"}}));
  EXPECT_EQ(request_of(probe, 0), request);
}

TEST(FuzzRequests, ACutStaysBetweenTheSameBytes) {
  Probe probe = probe_sending({"abc def\r\n"});
  probe.steps[0].split = {8};
  set_request(probe, 0, "def\r\n");
  EXPECT_EQ(probe.steps[0].split, std::vector<std::size_t>{4});
}

TEST(FuzzSalt, GoesInAndOutOfEveryFormat) {
  const Probe plain =
      probe_sending({"{\"k\":\"k\",\"v\":\"kk\"}\r\n", "*2\r\n$3\r\nGET\r\n$1\r\nk\r\n", "DEL k\r\n"});
  const Probe salty = salted(plain, {"k"});
  EXPECT_EQ(request_of(salty, 0), "{\"k\":\"kqzzqz\",\"v\":\"kk\"}\r\n");
  EXPECT_EQ(request_of(salty, 1), "*2\r\n$3\r\nGET\r\n$6\r\nkqzzqz\r\n");
  EXPECT_EQ(request_of(salty, 2), "DEL kqzzqz\r\n");
  EXPECT_EQ(unsalted(salty), plain);

  Probe sent = salty;
  OwnSalt(27).put_into(sent);
  EXPECT_EQ(request_of(sent, 2), "DEL kqzbba\r\n");
  Transcript reply{{{.bytes = "kqzbba KQZBBA"}}};
  OwnSalt(27).take_out_of(reply);
  EXPECT_EQ(reply.entries[0].bytes, "kqzzqz KQZZQZ");
}

}  // namespace
}  // namespace wireprobe
