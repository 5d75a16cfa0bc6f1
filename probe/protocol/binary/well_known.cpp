#include "probe/protocol/binary/well_known.hpp"

#include <algorithm>
#include <vector>

#include "probe/model/regex.hpp"
#include "probe/protocol/binary/cursor.hpp"

namespace wireprobe {
namespace {

enum class Seen { in_stream, in_datagram, in_greeting };

struct Signature {
  std::string_view protocol;
  Seen seen;
  Regex start;
  /// If the pattern has a group, that is a length. With this added, it must fit the bytes.
  std::size_t uncounted = 0;
  bool is_little_endian = false;
};

const std::vector<Signature>& signatures() {
  static const auto all = [] {
    const auto start = [](const std::string& pattern) { return Regex("(?s)^" + pattern); };
    const std::string dns_query =
        R"(..[\x00-\x2f].\x00\x01\x00.\x00.\x00.(?:[\x01-\x3f][!-~]+)*\x00..[\x00\x80])";
    return std::vector<Signature>{
        {"mqtt", Seen::in_stream, start(R"(\x10[\x80-\xff]{0,3}[\x00-\x7f]\x00(?:\x04MQTT|\x06MQIsdp))")},
        {"http2", Seen::in_stream, start(R"(PRI \* HTTP/2\.0\r\n)")},
        {"amqp", Seen::in_stream, start(R"(AMQP[\x00-\x03][\x00\x01])")},
        {"pgsql", Seen::in_stream,
         start(R"((\x00\x00..)(?:\x00\x03\x00.(?:[a-z_]+\x00|\x00$)|\x04\xd2\x16[\x2e-\x30]))")},
        {"mysql", Seen::in_greeting, start(R"((.\x00\x00)\x00\x0a\d[ -~]*\x00)"), 4, true},
        {"mongo", Seen::in_stream, start(R"((...\x00)....\x00{4}[\xd4\xda\xdd]\x07\x00\x00)"), 0, true},
        {"memcache", Seen::in_stream, start(R"(\x80[\x00-\x24]\x00.[\x00-\x14]\x00..(\x00...))"), 24},
        {"cql", Seen::in_stream, start(R"([\x03-\x05]\x00..[\x01\x05](\x00\x00..))"), 9},
        {"dns", Seen::in_stream, start("(..)" + dns_query), 2},
        {"dns", Seen::in_datagram, start(dns_query)},
        {"kafka", Seen::in_stream,
         start(R"((\x00\x00..)\x00[\x00-\x50]\x00[\x00-\x14]....\x00[\x02-\x7f][!-~]{2})"), 4},
        {"mbtcp", Seen::in_stream, start(R"(..\x00\x00(\x00\x06).[\x01-\x06]....$)"), 6},
        {"ldap", Seen::in_stream,
         start(R"(\x30(?:[\x00-\x7f]|\x81.|\x82..|\x84....)\x02\x01.[\x60\x63\x77])")},
        {"tls", Seen::in_stream, start(R"(\x16\x03[\x00-\x04](..)\x01)"), 5},
        {"snmp", Seen::in_datagram,
         start(R"(\x30(?:[\x00-\x7f]|\x81.|\x82..)\x02\x01(?:[\x00\x01]\x04|\x03\x30))")},
        {"stun", Seen::in_datagram, start(R"([\x00-\x3f].(..)\x21\x12\xa4\x42)"), 20},
        {"ntp", Seen::in_datagram, start(R"([\x1b\x23\xdb\xe3].{47}$)")},
    };
  }();
  return all;
}

bool matches(const Signature& signature, std::string_view bytes) {
  constexpr std::size_t longest_signature = 512;
  const auto match = signature.start.search(bytes.substr(0, longest_signature));
  if (!match || match->group == match->whole) return match.has_value();
  const std::string_view length = match->group.of(bytes);
  const std::uint64_t size = signature.uncounted + (signature.is_little_endian ? little_endian_number(length)
                                                                               : big_endian_number(length));
  return size <= bytes.size() && size >= match->whole.end;
}

}  // namespace

std::string_view well_known_protocol(std::string_view first_request, std::string_view first_reply,
                                     bool datagrams) {
  const auto found = std::ranges::find_if(signatures(), [&](const Signature& signature) {
    return (signature.seen == Seen::in_datagram) == datagrams &&
           matches(signature, signature.seen == Seen::in_greeting ? first_reply : first_request);
  });
  return found == signatures().end() ? "" : found->protocol;
}

}  // namespace wireprobe
