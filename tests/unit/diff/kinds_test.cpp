#include <gtest/gtest.h>

#include "tests/unit/diff/recordings.hpp"

namespace wireprobe {
namespace {

using namespace std::string_literals;

struct Pair {
  Bytes left;
  Bytes right;
  std::string findings;
};

void check(const std::vector<Pair>& pairs, const Bytes& request = "request") {
  for (const auto& [left, right, findings] : pairs) {
    EXPECT_EQ(summary(recording_of({{left}, {right}}, request)), findings) << left << "\n" << right;
  }
}

TEST(Kinds, Json) {
  check({
      {R"({"a":1})", R"({"a":1})", ""},
      {R"({"ok":true})", "", "reply a|b"},
      {R"({"ok":true})", R"({"ok":false})", "reply a|b"},
      {"{\"a\":1}\n{\"b\":1}\n", "{\"b\":1}\n{\"a\":1}\n", "message-order a|b"},
      {R"({"error":{"code":1}})", R"({"error":{"code":2}})", "error-code a|b"},
      {R"({"error":"no"})", R"({"error":"never"})", "error-text a|b"},
      {R"({"a":9007199254740993})", R"({"a":9007199254740992})", "value a|b"},
      {R"({"a":1})", R"({"a":1,"b":null})", "value a|b"},
      {R"({"a":1})", R"({"a":1,"a":1})", "value a|b"},
      {R"({"a":1})", R"({"a":"1"})", "value a|b"},
      {R"([{"a":1,"b":2},{"a":3,"b":4}])", R"([{"a":3,"b":4},{"a":1,"b":2}])", "value a|b"},
      {R"([{"a":1},{"a":2}])", R"([{"a":2},{"a":3}])", "value a|b"},
      {R"({"a":1})", R"({"a":1.0})", "number a|b"},
      {R"({"a":0.1})", R"({"a":0.10000000000000001})", "number a|b"},
      {R"({"a":"é"})", R"({"a":"\u00e9"})", "escape a|b"},
      {R"({"a":"ok"})", R"({"a":"OK"})", "letter-case a|b"},
      {R"({"a":1,"b":2})", R"({"b":2,"a":1})", "key-order a|b"},
      {R"({"a":1})", R"({"a": 1})", "whitespace a|b"},
      {"{}\r\n", "{}\n", "line-ending a|b"},
      {R"({"error":"no"})", R"({"error": "never"})", "error-text a|b, whitespace a|b"},
  });
}

TEST(Kinds, Resp) {
  check({
      {"+OK\r\n", "-ERR no\r\n", "reply a|b"},
      {"-ERR no\r\n", "-NOGROUP never\r\n", "error-code a|b"},
      {"$3\r\n0.1\r\n", "$19\r\n0.10000000000000001\r\n", "number a|b"},
      {"*1\r\n*1\r\n$1\r\na\r\n", "*1\r\n*1\r\n$2\r\nbc\r\n", "value a|b"},
      {">1\r\n+m\r\n:1\r\n", ":1\r\n>1\r\n+m\r\n", "message-order a|b"},
  });
}

TEST(Kinds, Http) {
  const Bytes ok = http("200 OK", "", "hi");
  check(
      {
          {ok, http("400 Bad Request", "A: b\r\n", "bad"), "reply a|b"},
          {ok, "HTTP/1.1 100 Continue\r\n\r\n" + ok, "reply a|b"},
          {http("400 Bad", "", "x"), http("505 Version", "", "yy"), "error-code a|b"},
          {http("200 OK", "Cache-Control: private\r\n", ""), http("200 OK", "Cache-Control: public\r\n", ""),
           "value a|b"},
          {ok, http("200 OK", "", "hello"), "value a|b"},
          {http("200 OK", "Age: 1\r\n", ""), http("200 OK", "age: 1\r\n", ""), "letter-case a|b"},
          {http("200 OK", "", R"({"a":1})"), http("200 OK", "", R"({"a": 1})"), "whitespace a|b"},
      },
      "GET / HTTP/1.1\r\n");
}

TEST(Kinds, TextAndBytes) {
  check({
      {"250 ok\r\n", "550 no\r\n", "reply a|b"},
      {"500 what\r\n", "502 what\r\n", "error-code a|b"},
      {"STORED\r\n", "CLIENT_ERROR bad\r\n", "reply a|b"},
      {"VALUE k 0 1\r\na\r\nEND\r\n", "VALUE k 0 2\r\nbc\r\nEND\r\n", "value a|b"},
      {"a b\n", "a  b\n", "whitespace a|b"},
      {"\0\1\2"s, "\0\1\3"s, "bytes a|b"},
  });
}

TEST(Kinds, AnEndingCountsOnlyAfterTheSameKindOfReply) {
  Recording recording = recording_of({{"+OK\r\n"}, {"+OK\r\n"}, {"-ERR no\r\n"}});
  entry_of(recording, 2).end = Ending::fin;
  EXPECT_EQ(summary(recording), "reply ab|c");
  entry_of(recording, 1).end = Ending::reset;
  EXPECT_EQ(summary(recording), "reply ab|c, disconnect a|b");
}

TEST(Kinds, WhatFollowsFromAHangUpIsNoNewFinding) {
  Recording recording = recording_of({{"+OK\r\n"}, {"+OK\r\n"}});
  entry_of(recording, 1).end = Ending::fin;
  recording.probes[0].steps.push_back(recording.probes[0].steps[0]);
  recording.captures[0][0].samples[0].entries.push_back({.step = 1, .conn = "main", .bytes = "+OK\r\n"});
  recording.captures[0][1].samples[0].entries.push_back({.step = 1, .conn = "main", .end = Ending::fin});
  EXPECT_EQ(summary(recording), "disconnect a|b");
}

TEST(Kinds, FaultsCountEvenIfAllShareThem) {
  Recording recording = recording_of({{""}, {""}});
  entry_of(recording, 0).timeout = entry_of(recording, 1).timeout = true;
  EXPECT_EQ(summary(recording), "hang ab");
  recording = recording_of({{""}, {""}});
  entry_of(recording, 0).died = "signal 6";
  entry_of(recording, 1).died = "status 134";
  EXPECT_EQ(summary(recording), "crash ab");
}

TEST(Kinds, AGroupIsNotLabelledWithTheValueOfOneMember) {
  const Comparison comparison = compare(recording_of({{R"({"a":1})"}, {R"({"a":2})"}, {"{}"}}));
  EXPECT_EQ(comparison.findings.at(0).occurrences[0].groups[0].label, "present");
}

TEST(Merging, OneSignatureIsOneFindingWithASteadyId) {
  Recording recording = recording_of({{R"({"a":1})"}, {R"({"a": 1})"}});
  const std::string id = compare(recording).findings.at(0).id;
  add_probe(recording, {{R"({"b":[1,2]})"}, {R"({"b": [1, 2]})"}});
  add_probe(recording, {{"x\n"}, {"y\n"}});
  EXPECT_EQ(summary(recording), "value a|b, whitespace a|b");
  EXPECT_EQ(compare(recording).findings.at(1).id, id);
}

TEST(Merging, OneServersOtherCauseIsEnoughToStayApart) {
  Recording recording = recording_of({{"+OK\r\n"}, {"-ERR full\r\n"}, {"-ERR full\r\n"}});
  add_probe(recording, {{"+OK\r\n"}, {"-ERR full\r\n"}, {"-ERR busy\r\n"}});
  EXPECT_EQ(summary(recording), "reply a|bc, reply a|bc, error-text b|c");
}

TEST(Merging, OtherCausesStayApart) {
  Recording recording = recording_of({{R"({"ok":true})"}, {R"({"ok":false,"reason":"Internal exception"})"}});
  add_probe(recording, {{R"({"ok":true})"}, {R"({"ok":false,"reason":"Malformed message"})"}});
  EXPECT_EQ(summary(recording), "reply a|b, reply a|b");
}

}  // namespace
}  // namespace wireprobe
