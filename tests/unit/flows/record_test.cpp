#include <fmt/format.h>
#include <gtest/gtest.h>

#include <random>

#include "probe/flows/record/importing.hpp"
#include "probe/flows/record/planning.hpp"
#include "probe/flows/record/probe_names.hpp"
#include "probe/flows/record/words.hpp"
#include "probe/model/regex.hpp"
#include "probe/model/text.hpp"
#include "probe/script/script.hpp"

namespace wireprobe::recorder {
namespace {

using namespace std::string_literals;
using Type = TrafficEvent::Type;
using Turns = std::vector<std::pair<Bytes, Bytes>>;

/// The probes of a script, as they are before any replay.
std::string probes_for(Traffic traffic, const ClientFacts& client = {}) {
  const History history{std::move(traffic), {}};
  std::vector<Issued> issued = follow_values(history);
  const std::vector<Secret> secrets = find_secrets(history, client, issued);
  const Composer composer{history, secrets, issued};
  const std::vector<Plan> plans = plans_by_values(composer);
  const std::vector<std::string> names = probe_names(composer, plans);
  Script script{.settings = history.settings()};
  for (std::size_t index = 0; index < plans.size(); ++index)
    script.probes.emplace_back(composer.compose(plans[index], {}).probe).name = names[index];
  const std::string text = write_script(script, "p.yaml");
  parse_script(text, "p.yaml");
  return text.substr(text.find("probes:\n") + 8);
}

/// Each list of requests and replies is a connection.
std::string probes_for(const std::vector<Turns>& connections, const ClientFacts& client = {}) {
  Traffic traffic{.connections = connections.size(), .port = "40000"};
  for (std::size_t conn = 0; conn < connections.size(); ++conn) {
    traffic.events.push_back({Type::open, conn});
    for (const auto& [request, reply] : connections[conn]) {
      if (!request.empty()) traffic.events.push_back({Type::request, conn, {}, request});
      if (!reply.empty()) traffic.events.push_back({Type::reply, conn, {}, reply});
    }
    traffic.events.push_back({Type::client_fin, conn});
  }
  return probes_for(std::move(traffic), client);
}

Bytes request(const Bytes& start, const Bytes& headers = "", const Bytes& body = "",
              const Bytes& type = "application/json") {
  const Bytes rest =
      body.empty() ? "" : fmt::format("Content-Type: {}\r\nContent-Length: {}\r\n", type, body.size());
  return start + " HTTP/1.1\r\nHost: 127.0.0.1:40000\r\n" + headers + rest + "\r\n" + body;
}

Bytes ok(const Bytes& body = "{}", const Bytes& headers = "") {
  return fmt::format("HTTP/1.1 200 OK\r\n{}Content-Length: {}\r\n\r\n{}", headers, body.size(), body);
}

testing::AssertionResult holds(const std::string& text, std::initializer_list<std::string_view> pieces) {
  for (const std::string_view piece : pieces) {
    if (text.find(piece) == std::string::npos)
      return testing::AssertionFailure() << "no " << piece << " in\n" << text;
  }
  return testing::AssertionSuccess();
}

TEST(Sessions, FollowTheClientAndNotTheReads) {
  const auto at = [](int ms) { return Duration{ms}; };
  EXPECT_EQ(probes_for({.events = {{Type::open, 0},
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
                                   {Type::reply, 2, at(80'000), "bye"}},
                        .connections = 3,
                        .port = "40000"}),
            R"(  - name: '01-get'
    steps:
      - line: GET :${PORT}
      - wait: 1s
      - wait: 10s
      - hex: '01 02 03'
  - name: '02-a-b-c'
    steps:
      - send: "a b c d\n"
      - shutdown: main
)");
}

TEST(Following, TokensCookiesAndIdsBecomeSaves) {
  EXPECT_EQ(
      probes_for({{{request("POST /login", "", R"({"user":"ann"})"),
                    ok(R"({"token":"a1+b2/c3=="})", "Set-Cookie: sid=7\r\n")},
                   {request("POST /orders", "Authorization: Bearer a1+b2/c3==\r\nCookie: sid=7\r\n",
                            R"({"count":1})"),
                    ok(R"({"id":1,"count":1})", "Location: /orders/1\r\n")},
                   {request("GET /products/1?t=a1%2Bb2%2Fc3%3D%3D"), ok()},
                   {request("PUT /orders/1", "Cookie: sid=7\r\n", R"({"order_id":1,"count":1})"), ok()}}}),
      R"(  - name: '01-post-login'
    steps:
      - {http: POST /login, json: '{"user":"ann"}', save: {TOKEN: {field: body.token}}}
      - http: POST /orders
        headers:
          Authorization: Bearer ${TOKEN}
        json: '{"count":1}'
        save:
          ORDER_ID: {field: body.id}
      - {http: 'GET /products/1?t=${TOKEN:url}', headers: {Cookie: }}
      - {http: 'PUT /orders/${ORDER_ID}', json: '{"order_id":${ORDER_ID},"count":1}'}
)");
}

TEST(Following, WhatTheClientSaidFirstOrPickedFromAListStays) {
  const std::string text = probes_for(
      {{{request("PUT /a", "", R"({"id":"x9y8z7w6"})"), ok(R"({"id":"x9y8z7w6","names":["apple"]})")},
        {request("GET /a/x9y8z7w6/apple"), ok()}}});
  EXPECT_TRUE(holds(text, {"GET /a/x9y8z7w6/apple"}));
}

TEST(Following, ALoginIsThePreludeOfAllThatUseItsToken) {
  std::vector<Turns> suite{{{request("POST /login", "", "{}"), ok(R"({"token":"t0k3n5t0k3n"})")}}};
  for (const char letter : "abcdefghi"s)
    suite.push_back({{request("GET /"s + letter, "X-Token: t0k3n5t0k3n\r\n"), ok()}});
  EXPECT_TRUE(holds(probes_for(suite), {R"(  - name: '10-get-i'
    steps:
      - {conn: c1, http: POST /login, json: '{}', save: {TOKEN: {field: body.token}}, compare: false}
      - {close: c1, compare: false}
      - {conn: c2, http: GET /i, headers: {X-Token: '${TOKEN}'}}
)"}));
}

TEST(Following, WorksInTextAndInRespWithItsLengths) {
  EXPECT_TRUE(holds(probes_for({{{"SUBMIT a\r\n", "OK id=7\r\n"}, {"STATUS 7\r\n", "done\r\n"}}}),
                    {R"(save: {ID: 'id=(\S+)'})", "line: STATUS ${ID}"}));
  EXPECT_TRUE(holds(probes_for({{{"*1\r\n$3\r\nNEW\r\n", "$8\r\n1a2b3c4d\r\n"},
                                 {"*2\r\n$3\r\nGET\r\n$8\r\n1a2b3c4d\r\n", "+OK\r\n"}}}),
                    {R"({length: decimal, between: "\r\n", of: '${)"}));
}

TEST(Following, OnlyTheServersOwnCallIdIsSaved) {
  const std::string text = probes_for({{{R"({"jsonrpc":"2.0","id":1,"method":"a"})"
                                         "\n",
                                         R"({"jsonrpc":"2.0","id":1,"result":1})"
                                         "\n"},
                                        {R"({"jsonrpc":"2.0","id":2,"method":"b"})"
                                         "\n",
                                         R"({"jsonrpc":"2.0","id":1,"method":"roots/list"})"
                                         "\n"},
                                        {R"({"jsonrpc":"2.0","id":1,"result":[]})"
                                         "\n",
                                         ""}}});
  EXPECT_TRUE(holds(text, {R"("id":1,"method":"a")", R"("id":2,"method":"b")", R"("id":${ID},"result")"}));
}

TEST(Following, AChallengeInUnknownBytesIsSaved) {
  EXPECT_TRUE(holds(probes_for({{{"\x01\x00"s, "\x02\x00\x9a\x11\xf3\x80\x07\xc4\x00"s},
                                 {"\x03\x9a\x11\xf3\x80\x07\xc4\x05"s, "\x04"}}}),
                    {R"(send: "\x03${VALUE}\x05")"}));
}

TEST(Secrets, NoOrdinaryFormShowsItsPassword) {
  const auto post = [](const Bytes& type, const Bytes& body) { return request("POST /", "", body, type); };
  const auto json = [](const Bytes& body) { return request("POST /", "", body); };
  const Bytes handshake = request("GET /", "Upgrade: websocket\r\n");
  Bytes masked = R"({"token":"s3cret"})";
  for (char& byte : masked) byte = static_cast<char>(byte ^ 1);
  for (const Bytes& sent : std::vector<Bytes>{
           request("GET /", "Authorization: Bearer s3cret\r\n"),
           request("GET /", "Proxy-Authorization: s3cret\r\n"),
           request("GET /", "Authorization: Basic " + to_base64("ann:s3cret") + "\r\n"),
           request("GET /", "X-Api-Key: s3cret\r\n"),
           request("GET /", "Cookie: lang=en; id=s3cret-too\r\n"),
           request("GET /?a=1&access_token=s3cre%74"),
           request("GET http://u:s3cret@h/"),
           json(R"({"user":{"newPassword":"s3cre\u0074"}})"),
           json(R"({"password":{"old":"s3cret"},"token":"s3cret2"})"),
           json(R"({"db":"postgres://u:s3cret@h/d"})"),
           json(R"({"query":"mutation { login(password: \"s3cret\") { id } }"})"),
           post("application/x-www-form-urlencoded", "user%5Bname%5D=u&user%5Bpassword%5D=s3cret"),
           post("text/plain", "user[password]=s3cret"),
           post("multipart/form-data; boundary=B",
                "--B\r\nContent-Disposition: form-data; name=\"password\"\r\n\r\ns3cret\r\n--B--\r\n"),
           post("text/xml", "<a><user>u</user><w:Password Type=\"x\">s3cret</w:Password></a>"),
           request("POST /", "Transfer-Encoding: chunked\r\n") +
               "f\r\n{\"password\":\"s3\r\n6\r\ncret\"}\r\n0\r\n\r\n",
           handshake + "\x81\x92\x01\x01\x01\x01" + masked,
           "<login user='u' password='s3cret'/>\n",
           "*3\r\n$4\r\nauth\r\n$1\r\nu\r\n$6\r\ns3cret\r\n",
           "*5\r\n$3\r\nACL\r\n$7\r\nSETUSER\r\n$1\r\nu\r\n$7\r\n>s3cret\r\n$8\r\n>s3cret2\r\n",
           "HELLO 3 AUTH u s3cret SETNAME n\r\n",
           "ACL SETUSER u on >s3cret ~*\r\n",
           "CONFIG SET requirepass \"s3cret\"\r\n",
           "USER u\r\nPASS s3cret\r\n",
           "a1 LOGIN \"u v\" \"s3cret\"\r\n",
           "a1 LOGIN u {6}\r\ns3cret\r\n",
           "AUTH PLAIN " + to_base64("\0u\0s3cret"s) + "\r\nQUIT\r\n",
           "AUTH LOGIN\r\ndXNlcg==\r\n" + to_base64("s3cret") + "\r\nQUIT\r\n",
           "CONNECT {\"user\":\"u\",\"pass\":\"s3cret\"}\r\n",
           "CONNECT\nlogin:u\npasscode:s3cret\n\n\0"s,
           "\x10\x18\0\x04MQTT\x04\xc2\0\x3c\0\x01i\0\x01u\0\x06s3cret"s,
           "\0\0\0\x10\0\x03\0\0user\0u\0\0p\0\0\0\x0bs3cret\0"s,
       }) {
    const std::string text = probes_for({{{sent, ""}}});
    EXPECT_TRUE(Regex{R"(\$\{(?:\w*PASSWORD|API_KEY|AUTHORIZATION|COOKIE))"}.search(text)) << text;
    for (const std::string& form : {"s3"s, "cret"s, "73 33 63"s, "czNjcmV0"s, "MzY3Jl"s, "zM2NyZX"s})
      EXPECT_EQ(text.find(form), std::string::npos) << text;
  }
}

TEST(Secrets, OtherWordsAreLeftAlone) {
  for (const Bytes& sent :
       std::vector<Bytes>{"AUTH\r\nAUTH TLS\r\nAUTHOR ann\r\n", "GET password\r\n",
                          "*2\r\n$5\r\nTOKEN\r\n$1\r\nk\r\n", "CONFIG GET requirepass\r\n",
                          R"({"progressToken":"a","max_tokens":"9","token":null,"bypass":"x"})"}) {
    const std::string text = probes_for({{{sent, ""}}});
    EXPECT_EQ(text.find("${"), std::string::npos) << text;
  }
  EXPECT_TRUE(holds(probes_for({{{R"({"password":"password"})", ""}}}), {R"({"password":"${PASSWORD}"})"}));
}

TEST(Secrets, AreTakenFromTheClientsCommandAndEnvironment) {
  const Turns turns{
      {"KNOCK open-sesame\r\n", ""}, {"HEX " + to_hex("open-sesame") + "\r\n", ""}, {"I AM root\r\n", ""}};
  for (const ClientFacts& client :
       std::vector<ClientFacts>{{.words = {"c", "--password=open-sesame"}},
                                {.words = {"c", "--auth-token", "open-sesame", "-v"}},
                                {.words = {"c -a 'open-sesame' go"}},
                                {.words = {"c", "x://u:open-sesame@h"}},
                                {.environment = {{"DB_URL", "x://u:open-sesame@h"}}}}) {
    EXPECT_TRUE(holds(probes_for({turns}, client), {"KNOCK ${PASSWORD}", "HEX ${ENCODED_PASSWORD}"}));
  }
  EXPECT_TRUE(holds(probes_for({turns}, {.environment = {{"USER", "root"}, {"DOOR_SECRET", "open-sesame"}}}),
                    {"KNOCK ${DOOR_SECRET}", "I AM root"}));
  EXPECT_TRUE(holds(probes_for({{{"AUTH root\r\n", ""}}}, {.environment = {{"AUTH_PASSWORD", "other"}}}),
                    {"${AUTH_PASSWORD_2}"}));
}

TEST(Secrets, LeaveACommandWhateverItsQuoting) {
  EXPECT_EQ(hide_in_command(R"(a s3 "b s3" 'c s3' \' s3x)", {{"S", "s3"}, {"X", "s3x"}}),
            R"(a "${S}" "b ${S}" 'c '"${S}"'' \' "${X}")");
}

TEST(Stencil, GivesBackTheRecordedBytes) {
  const std::vector<Bytes> pieces{"${PORT}",
                                  "$",
                                  "{",
                                  "40000",
                                  "\r\n",
                                  "AUTH ",
                                  "s3cret",
                                  " ",
                                  "\xff",
                                  "*1\r\n$6\r\n",
                                  request("GET /"),
                                  request("POST /", "", R"({"password":"s3cret"})"),
                                  "auto"};
  std::mt19937 random{1};
  for (int round = 0; round < 150; ++round) {
    Traffic traffic{.events = {{Type::open}}, .connections = 1, .port = "40000"};
    Bytes all;
    for (std::size_t count = 1 + random() % 8; count > 0; --count) {
      all += traffic.events.emplace_back(TrafficEvent{Type::request, 0, {}, pieces[random() % pieces.size()]})
                 .bytes;
      if (random() % 2 == 0) traffic.events.push_back({Type::reply, 0, {}, "."});
    }
    const History history{traffic, {}};
    std::vector<Issued> issued;
    const std::vector<Secret> secrets = find_secrets(history, {}, issued);
    Values values = values_of(secrets, {});
    values["PORT"] = "40000";
    const Probe probe = Composer{history, secrets, issued}.compose(whole_plans(history)[0], {}).probe;
    Bytes again;
    for (const Step& step : probe.steps) again += payload(step, probe.settings.eol, values);
    ASSERT_EQ(again, all);
  }
}

TEST(RegexFor, FindsTheValueAgainWhenItIsAnother) {
  const auto found_in = [](std::string_view text, std::string_view value, std::string_view other) {
    const std::size_t at = text.rfind(value);
    const auto regex = regex_for(text, {at, at + value.size()}, [](std::string_view) { return true; });
    const Bytes changed = Bytes{text}.replace(at, value.size(), other);
    return Bytes{Regex{regex.value()}.search(changed).value().group.of(changed)};
  };
  EXPECT_EQ(found_in("/users/5/orders/17?a", "17", "b-9"), "b-9");
  EXPECT_EQ(found_in(R"(<input name="csrf" value="abc">)", "abc", "a b"), "a b");
  EXPECT_EQ(found_in(R"(login("ann", "one"); login("ann", "two"))", "two", "three"), "three");
}

TEST(Har, GivesTheRequestsToTheMainHostAsHttpSteps) {
  std::vector<std::string> warnings;
  const Traffic traffic = read_har(R"({"log":{"entries":[
    {"request":{"method":"POST","url":"https://shop.example/login#top","headers":[{"name":":path","value":"/login"}],
                "postData":{"mimeType":"application/x-www-form-urlencoded","params":[{"name":"password","value":"a b c"}]}},
     "response":{"status":200,"headers":[{"name":"content-encoding","value":"br"}],
                 "content":{"encoding":"base64","text":"eyJ0b2tlbiI6ImExYjJjM2Q0In0="}}},
    {"request":{"method":"GET","url":"https://cdn.example/a.js"},"response":null},
    {"request":{"method":"GET","url":"https://shop.example?t=a1b2c3d4","headers":null},"response":{"status":0}}]}})",
                                   warnings);
  EXPECT_EQ(warnings, std::vector<std::string>{"took the requests to shop.example, and left out 1 other"});
  EXPECT_TRUE(holds(probes_for(traffic), {"http: POST /login\n", "body: password=${PASSWORD:url}",
                                          "TOKEN: {field: body.token}", "'GET /?t=${TOKEN}'"}));
  for (const char* bad : {"{", "{}", R"({"log":{"entries":[1,{"request":[]}]}})"})
    EXPECT_THROW(read_har(bad, warnings), Error);
}

}  // namespace
}  // namespace wireprobe::recorder
