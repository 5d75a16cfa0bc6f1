#include "probe/protocol/binary/logins.hpp"

#include <algorithm>

#include "probe/model/regex.hpp"
#include "probe/model/text.hpp"
#include "probe/protocol/binary/cursor.hpp"
#include "probe/protocol/binary/http2_logins.hpp"
#include "probe/protocol/binary/well_known.hpp"

namespace wireprobe {
namespace {

/// A login comes at the start of a connection.
constexpr std::size_t farthest_sasl = 8192;

class LoginFinder {
 public:
  explicit LoginFinder(std::string_view requests) : requests_(requests) {}

  std::vector<Login> run() {
    const std::string_view protocol = well_known_protocol(requests_, {}, false);
    if (protocol == "http2") return http2_logins(requests_);
    if (protocol == "mqtt") read_mqtt();
    if (protocol == "pgsql") read_postgres();
    if (protocol == "ldap") read_ldap();
    if (protocol == "memcache") read_memcached();
    if (protocol == "amqp" || protocol == "kafka" || protocol == "mongo" || protocol == "cql")
      find_sasl(protocol);
    if (well_known_protocol(requests_, {}, true) == "snmp") read_snmp();
    if (protocol.empty()) read_mysql();
    return std::move(logins_);
  }

 private:
  /// `value` is a view into the requests.
  void add(std::string_view value, std::string name, std::string_view origin, bool is_proof = false) {
    if (value.empty()) return;
    const auto begin = static_cast<std::size_t>(value.data() - requests_.data());
    logins_.push_back({{begin, begin + value.size()}, Bytes(value), std::move(name), origin, is_proof});
  }

  void read_mqtt() {
    Cursor packet(requests_.substr(1));
    packet = Cursor(packet.take(packet.varint()));
    const auto field = [&] { return packet.take(packet.big_endian(2)); };
    field();
    const bool has_properties = packet.big_endian(1) >= 5;
    const std::uint64_t flags = packet.big_endian(1);
    packet.take(2);
    if (has_properties) packet.take(packet.varint());
    field();
    if (const bool has_will = (flags & 0x04) != 0; has_will) {
      if (has_properties) packet.take(packet.varint());
      field();
      field();
    }
    if ((flags & 0x80) != 0) field();
    if ((flags & 0x40) != 0) add(field(), "MQTT_PASSWORD", "the password of an MQTT CONNECT");
  }

  void read_postgres() {
    Cursor stream(requests_);
    const auto body = [&] { return stream.take(std::max<std::uint64_t>(stream.big_endian(4), 4) - 4); };
    // Only the start-up message, and requests for encryption before it, have no type.
    while (stream.rest().starts_with('\0')) body();
    while (stream.take(1) == "p") {
      const std::string_view answer = body();
      if (answer.empty() || answer.find('\0') != answer.size() - 1) {
        find_scram_proof(answer, "PG");
      } else if (answer.starts_with("md5") && answer.size() == 36) {
        add(answer.substr(3, 32), "PG_PROOF", "the hash of a PostgreSQL password", true);
      } else {
        add(answer.substr(0, answer.size() - 1), "PGPASSWORD", "the password of a PostgreSQL login");
      }
    }
  }

  void read_mysql() {
    static const Regex response(R"((?s)^..\x00\x01.{9}\x00{19})");
    if (!response.search(requests_.substr(0, 64))) return;
    Cursor stream(requests_);
    for (bool is_first = true; !stream.at_end(); is_first = false) {
      const std::uint64_t size = stream.little_endian(3);
      if (const bool is_command = stream.big_endian(1) == 0; is_command) return;
      Cursor packet(stream.take(size));
      if (is_first) {
        packet.take(32);
        packet.until_nul();
      }
      const std::string_view answer = is_first ? packet.take(packet.big_endian(1)) : packet.rest();
      if (answer.size() > 1 && answer.find('\0') == answer.size() - 1 && is_utf8(answer)) {
        add(answer.substr(0, answer.size() - 1), "MYSQL_PWD", "the password of a MySQL login");
      } else if (answer.size() > 1) {
        add(answer, "MYSQL_PROOF", "the hash of a MySQL password", true);
      }
    }
  }

  /// The tag and the content of the next element of BER.
  static std::pair<std::uint64_t, Cursor> element(Cursor& cursor) {
    const std::uint64_t tag = cursor.big_endian(1);
    const std::uint64_t size = cursor.big_endian(1);
    return {tag, Cursor(cursor.take(size < 0x80 ? size : cursor.big_endian(size - 0x80)))};
  }

  void read_ldap() {
    for (Cursor stream(requests_); !stream.at_end();) {
      Cursor message = element(stream).second;
      element(message);
      auto [operation, bind] = element(message);
      element(bind);
      element(bind);
      const auto [method, password] = element(bind);
      if (operation == 0x60 && method == 0x80)
        add(password.rest(), "LDAP_PASSWORD", "the password of an LDAP bind");
    }
  }

  void read_snmp() {
    for (Cursor stream(requests_); !stream.at_end();) {
      Cursor message = element(stream).second;
      element(message);
      if (const auto [tag, community] = element(message); tag == 0x04)
        add(community.rest(), "SNMP_COMMUNITY", "an SNMP community");
    }
  }

  void read_memcached() {
    for (Cursor stream(requests_); !stream.at_end();) {
      const bool is_login = stream.big_endian(2) == 0x8021;
      const std::uint64_t key_size = stream.big_endian(2);
      stream.take(4);
      const std::uint64_t size = stream.big_endian(4);
      stream.take(12);
      Cursor body(stream.take(size));
      if (is_login && body.take(key_size) == "PLAIN") add_if_plain(body.rest(), "MEMCACHE");
    }
  }

  void add_if_plain(std::string_view message, const std::string& stem) {
    static const Regex plain(R"(^[^\x00-\x1f]*\x00[^\x00-\x1f]+\x00([^\x00-\x1f]+)$)");
    if (const auto match = plain.search(message))
      add(match->group.of(message), stem + "_PASSWORD", "the password of a SASL PLAIN login");
  }

  void find_scram_proof(std::string_view bytes, const std::string& stem) {
    static const Regex proof(R"(c=[A-Za-z0-9+/=]+,r=[!-+\--~]+,p=([A-Za-z0-9+/]+=*))");
    if (const auto match = proof.search(bytes))
      add(match->group.of(bytes), stem + "_PROOF", "the proof of a SCRAM login", true);
  }

  /// Each of these protocols wraps "\0user\0password" in its own way, but all state its length just before
  /// it.
  void find_sasl(std::string_view protocol) {
    const std::string stem = to_upper(protocol);
    const std::string_view start = requests_.substr(0, farthest_sasl);
    const auto number = [&](std::size_t at, std::size_t width) { return start.substr(at - width, width); };
    const bool names_mechanism = protocol == "cql" || start.find("PLAIN") != Bytes::npos;
    for (std::size_t at = 5; names_mechanism && at < start.size() && logins_.empty(); ++at) {
      const std::uint64_t byte = big_endian_number(number(at, 1));
      // Kafka's compact form states one more, and BSON puts a subtype in between.
      for (const std::uint64_t size :
           {big_endian_number(number(at, 4)), byte, byte - 1, little_endian_number(number(at - 1, 4))}) {
        const bool is_compact = size == byte - 1;
        if (logins_.empty() && size <= start.size() - at && (!is_compact || protocol == "kafka"))
          add_if_plain(start.substr(at, size), stem);
      }
    }
    if (const std::size_t entry = start.find("\x08PASSWORDS"); entry != Bytes::npos) {
      Cursor value(start.substr(entry + 10));
      add(value.take(value.big_endian(4)), stem + "_PASSWORD", "the password of an AMQPLAIN login");
    }
    find_scram_proof(start, stem);
  }

  std::string_view requests_;
  std::vector<Login> logins_;
};

}  // namespace

std::vector<Login> binary_logins(std::string_view requests) { return LoginFinder(requests).run(); }

}  // namespace wireprobe
