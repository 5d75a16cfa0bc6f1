#pragma once

#include <string>
#include <vector>

#include "probe/model/basics.hpp"

namespace wireprobe {

/// A credential in the requests of a binary protocol.
struct Login {
  Span span;
  Bytes value;
  std::string name;         ///< For an environment variable: "MQTT_PASSWORD".
  std::string_view origin;  ///< "the password of an MQTT CONNECT".
  /// It was computed from a password and this connection's challenge, so no replay can log in with it.
  bool is_proof = false;
};

/// The credentials in all that a client sent on one connection, found without tshark: MQTT, PostgreSQL,
/// MySQL, HTTP/2, LDAP, SNMP, and SASL PLAIN or SCRAM as AMQP, Kafka, memcached, MongoDB and Cassandra carry
/// it. Each value is the bytes at its span, except in HTTP/2: see plain_logins().
std::vector<Login> binary_logins(std::string_view requests);

struct Replacement {
  Span span;
  Bytes bytes;
};

/// HTTP/2 hides a header in a Huffman code, where no `${NAME}` can stand for it. These changes, which are in
/// order, spell each credential plainly and mend its frame's length. The requests mean what they did.
std::vector<Replacement> plain_logins(std::string_view requests);

}  // namespace wireprobe
