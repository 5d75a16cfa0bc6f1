#include "probe/model/regex.hpp"
#include "probe/protocol/compression.hpp"
#include "tests/unit/protocol/support.hpp"

namespace wireprobe {
namespace {

const Settings hiding_pages{.ignore = {{.preset = Preset::http_error_pages}}};

TEST(Http, NamesTheFieldsOfAResponse) {
  const Reply reply = dissect_reply(response("X-A: b\r\n", R"({"items":[{"price":5}]})"));
  EXPECT_EQ(values_of(reply, "status"), Texts{"200"});
  EXPECT_EQ(values_of(reply, "header x-a"), Texts{"b"});
  EXPECT_EQ(values_of(reply, "body.items[0].price"), Texts{"5"});
  EXPECT_EQ(reply.messages[0].outcome, Outcome::success);
}

TEST(Http, NamesTheFieldsOfARequest) {
  const Dissection sent =
      dissect_request(with_body("POST /login?next=%2Fa+b HTTP/1.1\r\nHost: t\r\nCookie: s=1; t=2\r\n"
                                "Content-Type: application/x-www-form-urlencoded\r\n",
                                "user=u&user%5Bpassword%5D=p%21"));
  EXPECT_EQ(sent.messages.at(0).summary, "POST /login");
  EXPECT_EQ(values_of(sent, "path"), Texts{"/login"});
  EXPECT_EQ(values_of(sent, "query.next"), Texts{"/a b"});
  EXPECT_EQ(values_of(sent, "header cookie.t"), Texts{"2"});
  EXPECT_EQ(values_of(sent, R"(body["user[password]"])"), Texts{"p!"});
  EXPECT_EQ(sent.messages[0].boilerplate.size(), 3);
}

TEST(Http, ReadsMalformedRequestsAsFarAsTheyGo) {
  const Dissection unfinished = dissect_request("get  /a b HTTP/9\nHost t\r\nX: y");
  EXPECT_EQ(values_of(unfinished, "path"), Texts{"/a b"});
  EXPECT_FALSE(unfinished.messages[0].owes_reply);
  const Dissection short_body = dissect_request("POST / HTTP/1.1\r\nContent-Length: 9\r\n\r\n{\"a\":1}");
  EXPECT_EQ(values_of(short_body, "body.a"), Texts{"1"});
  EXPECT_TRUE(short_body.messages[0].lengths.empty());
  EXPECT_EQ(dissect_request("GET /\r\n", "http").messages[0].protocol, "text");
}

TEST(Http, FramesPipelinedResponsesByTheirRequests) {
  const Talk talk({{"HEAD /1 HTTP/1.1\r\n\r\nGET /2 HTTP/1.1\r\n\r\n",
                    "HTTP/1.1 200 OK\r\nContent-Length: 5\r\n\r\nHTTP/1.1 100 Continue\r\n\r\n" +
                        response("", "HTTP/")}});
  const Conversation read = talk.read();
  const auto& messages = read.replies[0].messages;
  ASSERT_EQ(messages.size(), 3);
  EXPECT_EQ(messages[0].request->summary, "HEAD /1");
  EXPECT_EQ(messages[1].request->summary, "GET /2");
  EXPECT_EQ(messages[2].request->summary, "GET /2");
  EXPECT_EQ(values_of(read.replies[0], "body"), (Texts{"", "", "HTTP/"}));
  EXPECT_TRUE(read.unanswered.empty());
}

TEST(Http, ContinueAnswersOnlyAClientThatHasNotSentItsBody) {
  const Bytes head = "PUT / HTTP/1.1\r\nExpect: 100-continue\r\nContent-Length: 1\r\n\r\n";
  const Bytes interim = "HTTP/1.1 100 Continue\r\n\r\n";
  EXPECT_EQ(Talk({{head, interim}}).read().unanswered.size(), 0);
  EXPECT_EQ(Talk({{head, interim}, {"x", ""}}).read().unanswered.size(), 1);
}

TEST(Http, ABodyAfterHeadIsMalformed) {
  const Reply reply = dissect_reply(response("", "nope"), "", "HEAD / HTTP/1.1\r\n\r\n");
  ASSERT_EQ(reply.messages.size(), 2);
  EXPECT_EQ(reply.messages[1].outcome, Outcome::malformed);
  EXPECT_EQ(reply.messages[1].root.raw(), "nope");
}

TEST(Http, HidesAnErrorPageOnlyIfItsFramingIsSound) {
  const auto read = [](const Bytes& sent, const Bytes& rest, Ending end) {
    Talk talk({{sent, "HTTP/1.1 404 No\r\n" + rest}}, hiding_pages);
    talk.transcript.entries[0].end = end;
    const Conversation conversation = talk.read();
    const bool is_hidden = only_field(conversation.replies[0], "body").node->hidden_by.has_value();
    return std::pair{is_hidden, values_of(conversation.replies[0], "framing")};
  };
  EXPECT_EQ(read(get, "Content-Length: 4\r\n\r\nnope", Ending::open), std::pair(true, Texts{}));
  EXPECT_EQ(read(get, "\r\nnope", Ending::fin), std::pair(true, Texts{}));
  EXPECT_EQ(read(get, "\r\nnope", Ending::open),
            std::pair(false, Texts{"no length, and the connection stays open"}));
  EXPECT_EQ(read(get + get, "\r\nnope" + response(""), Ending::fin),
            std::pair(false, Texts{"no length before the next response"}));
  EXPECT_EQ(read(get, "Content-Length: 40\r\n\r\nnope", Ending::fin).second,
            Texts{"shorter than its Content-Length"});
}

TEST(Http, KeepAliveIsHiddenOnlyWhereItIsTheDefault) {
  const auto is_hidden = [](const Bytes& sent) {
    const Talk talk({{sent, response("Connection: keep-alive\r\n")}}, {.ignore = {{.preset = Preset::http}}});
    return only_field(talk.read().replies[0], "header connection").name.ends_with("(keep-alive)");
  };
  EXPECT_TRUE(is_hidden(get));
  EXPECT_FALSE(is_hidden("GET / HTTP/1.0\r\n\r\n"));
}

TEST(Http, OpensCookiesListsAndUrls) {
  const Reply reply = dissect_reply(response(
      "Set-Cookie: s=a=; Path=/; HttpOnly\r\nSet-Cookie: t=2; Expires=Wed, 21 Oct 2026 07:28:00 GMT\r\n"
      "Link: <a,b>; rel=\"x,y\", <c>\r\nCache-Control: private, max-age=60\r\n"
      "Location: https://h:1/a?b=c#d\r\n"));
  EXPECT_EQ(values_of(reply, "header set-cookie"), (Texts{"a=", "2"}));
  EXPECT_EQ(values_of(reply, "header set-cookie.s httponly"), Texts{"HttpOnly"});
  EXPECT_EQ(values_of(reply, "header set-cookie.t expires"), Texts{"Wed, 21 Oct 2026 07:28:00 GMT"});
  EXPECT_EQ(values_of(reply, "header link[*]"), (Texts{"<a,b>; rel=\"x,y\"", "<c>"}));
  EXPECT_EQ(values_of(reply, "header cache-control max-age"), Texts{"60"});
  EXPECT_EQ(values_of(reply, "header location"), Texts{"https://h:1/a?b=c#d"});
  EXPECT_EQ(values_of(reply, "header location *"), (Texts{"https://h:1", "/a", "b=c", "d"}));
}

TEST(Http, OpensMultipartByFieldName) {
  const Dissection sent = dissect_request(
      with_body("POST / HTTP/1.1\r\nContent-Type: multipart/form-data; boundary=\"B\"\r\n",
                "--B\r\nContent-Disposition: form-data; filename=\"x\"; name=\"a\"\r\n\r\n{\"n\":1}\r\n"
                "--B\r\nContent-Disposition: form-data; name=b\r\n\r\ntwo\r\n--B--\r\n"));
  EXPECT_EQ(values_of(sent, "body.a.n"), Texts{"1"});
  EXPECT_EQ(values_of(sent, "body.b"), Texts{"two"});
}

TEST(Http, ReadsEventsThatGoOnInALaterStep) {
  const Talk talk({{get,
                    "HTTP/1.1 200 OK\r\nContent-Type: text/event-stream\r\nTransfer-Encoding: chunked\r\n\r\n"
                    "12\r\nevent: a\ndata: 1\n\n\r\n"},
                   {"", "13\r\ndata: {\"error\":1}\n\n\r\n0\r\n\r\n"}});
  const Conversation read = talk.read();
  EXPECT_EQ(values_of(read.replies[0], "body[0].event"), Texts{"a"});
  EXPECT_EQ(values_of(read.replies[1], "body[0].data.error"), Texts{"1"});
  EXPECT_EQ(read.replies[1].messages.at(0).outcome, Outcome::failure);
}

TEST(Http, ALateBodyDoesNotSwallowTheNextResponse) {
  const Talk talk(
      {{get, "HTTP/1.1 200 OK\r\nContent-Length: 5\r\n\r\nab"}, {get, "cde" + response("", "next")}});
  const Conversation read = talk.read();
  EXPECT_EQ(values_of(read.replies[1], "body"), (Texts{"cde", "next"}));
  EXPECT_TRUE(read.unanswered.empty());
}

TEST(Http, IgnoredBytesApplyToACompressedBodyAndToItsContent) {
  const Talk talk({{get, response("Content-Encoding: gzip\r\n", compress(Compression::gzip, R"({"a":7})"))}});
  const auto form_under = [&](const char* pattern, const char* field) {
    const auto matches = [&](std::string_view bytes) {
      const auto match = Regex(pattern).search(bytes);
      return match ? std::vector{match->group} : std::vector<Span>();
    };
    return only_field(dissect(talk.probe, talk.transcript, {.ignored = matches})[0].replies[0], field)
        .node->form;
  };
  EXPECT_EQ(form_under("(?s)\r\n\r\n(.*)", "body"), Node::Form::ignored);
  EXPECT_EQ(form_under(R"(^\{"a":(\d))", "body.a"), Node::Form::ignored);
}

const std::vector<std::pair<Bytes, Compression>> codings{{"gzip", Compression::gzip},
                                                         {"deflate", Compression::deflate},
                                                         {"deflate", Compression::raw_deflate},
                                                         {"br", Compression::brotli},
                                                         {"zstd", Compression::zstd}};

TEST(Http, OpensCompressedBodiesUnlessTheyAreDamaged) {
  for (const auto& [name, compression] : codings) {
    const Bytes header = "Content-Encoding: " + name + "\r\n";
    const Bytes coded = compress(compression, R"({"total":6})");
    EXPECT_EQ(values_of(dissect_reply(response(header, coded)), "body.total"), Texts{"6"}) << name;
    for (const Bytes& damaged : {coded.substr(0, coded.size() - 1), coded + "x"}) {
      EXPECT_EQ(only_field(dissect_reply(response(header, damaged)), "body").node->type,
                "damaged compression")
          << name;
    }
  }
}

TEST(Http, ExpandsNoMoreThanTheLimit) {
  for (const auto& [name, compression] : codings) {
    const Expansion expansion = expand(compression, compress(compression, Bytes(1 << 20, 'a')), 1000);
    EXPECT_EQ(expansion.result, Expansion::Result::too_big) << name;
    EXPECT_LT(expansion.content.size(), 20'000) << name;
  }
  const Bytes half = response("Content-Encoding: zstd\r\n",
                              compress(Compression::zstd, Bytes(most_decoded_bytes / 2 + 1, 'a')));
  const Reply reply = dissect_reply(half + half);
  EXPECT_EQ(find_fields(reply, "body").at(0).node->type, "text");
  EXPECT_EQ(find_fields(reply.messages.at(1), "body").at(0).node->type, "too big to decompress");
}

}  // namespace
}  // namespace wireprobe
