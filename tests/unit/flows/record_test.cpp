#include <gtest/gtest.h>

#include "probe/flows/record/credentials.hpp"
#include "probe/flows/record/sessions.hpp"
#include "probe/script/script.hpp"

namespace wireprobe {
namespace {

using Type = TrafficEvent::Type;

/// "NAME=value", a line each.
std::string credentials_in(std::string_view requests, const Values& environment = {}) {
  std::string lines;
  for (const Credential& each : name_credentials(find_credentials(requests), {}, environment)) {
    lines += each.name + '=' + each.value + '\n';
  }
  return lines;
}

TEST(Credentials, InHttp) {
  EXPECT_EQ(
      credentials_in(
          "GET /?api_key=k1&a=b HTTP/1.1\r\nauthorization:  Bearer t.1 \r\nProxy-Authorization: bare\r\n"
          "Cookie: lang=en; id=0123456789\r\nX-Api-Key: k2\r\n\r\n{\"Password\": \"a\\\"b\"}"),
      "AUTHORIZATION=t.1\nAUTHORIZATION_2=bare\nCOOKIE=lang=en; id=0123456789\nCOOKIE_VALUE=0123456789\n"
      "API_KEY=k2\nPASSWORD=a\\\"b\nPASSWORD_2=k1\n");
  EXPECT_EQ(credentials_in("Authorization: Basic YW5uOnNlY3JldA==\r\n"),
            "AUTHORIZATION=YW5uOnNlY3JldA==\nPASSWORD=secret\n");
}

TEST(Credentials, InCommands) {
  for (const char* request :
       {"*2\r\n$4\r\nauth\r\n$3\r\np w\r\n", "*3\r\n$4\r\nAUTH\r\n$3\r\nann\r\n$3\r\np w\r\n",
        "*5\r\n$5\r\nHELLO\r\n$1\r\n3\r\n$4\r\nAUTH\r\n$1\r\nu\r\n$3\r\np w\r\n", "AUTH \"p w\"\r\n",
        "PING\r\nauth ann 'p w'\n"}) {
    EXPECT_EQ(credentials_in(request), "AUTH_PASSWORD=p w\n") << request;
  }
  for (const char* request : {"AUTH cHc=\r\nPING\r\n", "AUTH PLAIN cHc=\r\n", "AUTH PLAIN\r\ncHc=\r\n",
                              "AUTH LOGIN\r\ndQ==\r\ncHc=\r\n", "HELLO 3 AUTH u cHc= SETNAME x\r\n"}) {
    EXPECT_EQ(credentials_in(request), "AUTH_PASSWORD=cHc=\n") << request;
  }
  EXPECT_EQ(credentials_in(
                "AUTH\r\nAUTH TLS\r\nAUTHOR ann\r\n*2\r\n$3\r\nGET\r\n$4\r\nAUTH\r\n*1\r\n$4\r\nPING\r\n"),
            "");
}

TEST(Credentials, TakeTheNameOfAVariableMadeForThem) {
  EXPECT_EQ(credentials_in("AUTH root\n", {{"USER", "root"}, {"REDISCLI_AUTH", "root"}}),
            "REDISCLI_AUTH=root\n");
  EXPECT_EQ(credentials_in("AUTH root\n", {{"USER", "root"}, {"AUTH_PASSWORD", "other"}}),
            "AUTH_PASSWORD_2=root\n");
}

TEST(Credentials, LeaveACommandWhateverItsQuoting) {
  EXPECT_EQ(hide_in_command(R"(a s3 "b s3" 'c s3' \' s3x)", {{"S", "s3"}, {"X", "s3x"}}),
            R"(a "${S}" "b ${S}" 'c '"${S}"'' \' "${X}")");
}

/// The steps of each session, as a script would give them.
std::string steps_for(const std::vector<TrafficEvent>& events) {
  const Traffic traffic{.events = events, .connections = 3};
  Script script;
  for (const Session& session : to_sessions(traffic, Mask{{{"PORT", "40000"}}, {}}, 20, {})) {
    script.probes.push_back(to_probe({&session, 1}, {}));
    script.probes.back().name = session.topic;
  }
  return write_script(script, "p.yaml");
}

TEST(Sessions, FollowTheClientAndNotTheReads) {
  const auto at = [](int ms) { return Duration{ms}; };
  EXPECT_EQ(steps_for({{Type::open, 0},
                       {Type::request, 0, {}, "GET :400"},
                       {Type::request, 0, {}, "00\r\n"},
                       {Type::reply, 0, at(800), "late"},
                       {Type::request, 0, at(60'000), "\x01\x02\x03"},
                       {Type::server_end, 0, at(60'000)},
                       {Type::open, 1, at(70'000)},
                       {Type::client_fin, 0, at(70'000)},
                       {Type::client_fin, 1, at(70'000)},
                       {Type::open, 2, at(80'000)},
                       {Type::request, 2, at(80'000), "a b c d\n"},
                       {Type::client_fin, 2, at(80'000)},
                       {Type::reply, 2, at(80'000), "bye"}}),
            R"(probes:
  - name: get
    steps:
      - line: GET :${PORT}
      - wait: 1s
      - wait: 10s
      - hex: '01 02 03'
  - name: a-b-c
    steps:
      - send: "a b c d\n"
      - shutdown: main
)");
}

}  // namespace
}  // namespace wireprobe
