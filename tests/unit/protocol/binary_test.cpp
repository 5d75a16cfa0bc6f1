#include <gtest/gtest.h>

#include <random>

#include "probe/protocol/binary/logins.hpp"
#include "probe/protocol/binary/well_known.hpp"
#include "tests/unit/protocol/hex.hpp"

namespace wireprobe {
namespace {

struct Opening {
  std::string_view protocol;
  std::string_view requests;
  std::string_view secret;
};

constexpr std::string_view http2_preface = "'PRI * HTTP/2.0' 0d0a0d0a 'SM' 0d0a0d0a";
/// authorization, as "www.example.com" in the Huffman code, and then the same again by its index.
const Bytes http2_login = hex(http2_preface) +
                          hex("00000f 01 04 00000001 82 57 8c f1e3c2e5f23a6ba0ab90f4ff") +
                          hex("000002 01 04 00000003 82 be");

constexpr Opening openings[] = {
    {"mqtt", "10 18 0004 'MQTT' 04 c2 003c 0001 'c' 0001 'u' 0006 's3cret'", "s3cret"},
    {"mqtt", "10 23 0004 'MQTT' 05 c6 003c 03 210014 0001 'c' 00 0001 't' 0001 'w' 0001 'u' 0006 's3cret'",
     "s3cret"},
    {"pgsql", "00000008 04d2162f 00000010 00030000 'user' 00 'u' 00 00 'p' 0000000b 's3cret' 00", "s3cret"},
    {"pgsql", "00000010 00030000 'user' 00 'u' 00 00 'p' 0000001b 'c=biws,r=nonce,p=cHJvb2'", "cHJvb2"},
    {"amqp",
     "'AMQP' 00000901 01 0000 00000021 000a000b 00000000 05 'PLAIN' 00000009 00 'u' 00 's3cret' 05 'en_US' "
     "ce",
     "s3cret"},
    {"amqp",
     "'AMQP' 00000901 01 0000 00000021 000a000b 00000000 08 'AMQPLAIN' 00000014 08 'PASSWORD' 'S' 00000006 "
     "'s3cret'",
     "s3cret"},
    {"kafka",
     "00000013 0011 0001 00000001 0002 'id' 0005 'PLAIN' 00000018 0024 0002 00000002 0002 'id' 00 0a 00 'u' "
     "00 's3cret' 00",
     "s3cret"},
    {"memcache", "80 21 0005 00 00 0000 0000000f 00000000 0000000000000000 'PLAIN' 'u' 00 'u' 00 's3cret'",
     "s3cret"},
    {"mongo",
     "30000000 01000000 00000000 dd070000 00000000 00 'PLAIN' 00 05 'payload' 00 09000000 00 00 'u' 00 "
     "'s3cret' 00",
     "s3cret"},
    {"cql", "04 00 0000 05 00000000 04 00 0001 0f 0000000d 00000009 00 'u' 00 's3cret'", "s3cret"},
    {"ldap", "30 16 020101 60 11 020103 04 04 'cn=u' 80 06 's3cret'", "s3cret"},
};

TEST(WellKnown, NamesEachProtocolByItsFirstRequest) {
  for (const Opening& opening : openings)
    EXPECT_EQ(well_known_protocol(hex(opening.requests), "", false), opening.protocol);
  EXPECT_EQ(well_known_protocol(http2_login, "", false), "http2");
  EXPECT_EQ(well_known_protocol("", hex("08000000 0a '8.0.33' 00"), false), "mysql");
}

TEST(WellKnown, TellsDnsOverTcpFromMqtt) {
  const Bytes query = hex("1000 0100 0001 0000 0000 0000 01 'a' 04 'test' 00 0001 0001");
  EXPECT_EQ(well_known_protocol(query, "", true), "dns");
  EXPECT_EQ(well_known_protocol(hex("0018") + query, "", false), "dns");
}

TEST(WellKnown, TextAndRandomBytesAreNoProtocol) {
  EXPECT_EQ(well_known_protocol("GET / HTTP/1.1\r\n\r\n", "HTTP/1.1 200 OK\r\n", false), "");
  std::mt19937 random(1);
  for (int round = 0; round < 1000; ++round) {
    Bytes bytes(random() % 40, '\0');
    for (char& byte : bytes) byte = static_cast<char>(random());
    EXPECT_EQ(well_known_protocol(bytes, bytes, round % 2 == 0), "");
  }
}

TEST(Logins, FindsTheSecretAndNothingElse) {
  for (const Opening& opening : openings) {
    const Bytes requests = hex(opening.requests);
    const auto logins = binary_logins(requests);
    ASSERT_EQ(logins.size(), 1U) << opening.requests;
    EXPECT_EQ(logins[0].value, opening.secret);
    EXPECT_EQ(logins[0].span.of(requests), opening.secret);
  }
}

TEST(Logins, AScrambleIsAProofAndAClearPasswordIsNot) {
  const auto logins = binary_logins(hex("26000001 05820000 00000001 21") + Bytes(23, '\0') +
                                    hex("'u' 00 03 a1b2c3 07000003 's3cret' 00"));
  ASSERT_EQ(logins.size(), 2U);
  EXPECT_TRUE(logins[0].is_proof);
  EXPECT_FALSE(logins[1].is_proof);
  EXPECT_EQ(logins[1].value, "s3cret");
}

TEST(Logins, AHuffmanCodedHeaderCanBeSpeltPlainly) {
  Bytes requests = http2_login;
  const auto replacements = plain_logins(requests);
  for (auto change = replacements.rbegin(); change != replacements.rend(); ++change)
    requests.replace(change->span.begin, change->span.size(), change->bytes);
  EXPECT_EQ(requests,
            hex(http2_preface) +
                hex("000012 01 04 00000001 82 57 0f 'www.example.com' 000002 01 04 00000003 82 be"));
  const auto logins = binary_logins(requests);
  ASSERT_EQ(logins.size(), 1U);
  EXPECT_EQ(logins[0].name, "AUTHORIZATION");
  EXPECT_EQ(logins[0].span.of(requests), "www.example.com");
}

TEST(Logins, DamagedRequestsGiveOnlySpansInsideThem) {
  std::mt19937 random(2);
  for (int round = 0; round < 2000; ++round) {
    Bytes requests = round % 4 == 0 ? http2_login : hex(openings[random() % std::size(openings)].requests);
    requests[random() % requests.size()] = static_cast<char>(random());
    requests.resize(requests.size() - random() % 8);
    for (const Login& login : binary_logins(requests)) EXPECT_LE(login.span.end, requests.size());
    for (const Replacement& change : plain_logins(requests)) EXPECT_LE(change.span.end, requests.size());
  }
}

}  // namespace
}  // namespace wireprobe
