#pragma once

#include <optional>
#include <string>
#include <vector>

#include "probe/model/codings.hpp"
#include "probe/protocol/field_names.hpp"

namespace wireprobe {

/// A password, key, token or cookie in a request. Who made it up, the client or the server, is not known
/// here.
struct Credential {
  Span span;                     ///< On the wire.
  Bytes value;                   ///< With `coding` undone.
  std::optional<Coding> coding;  ///< Set only if the value has to be escaped in this place.
  std::string name;              ///< For an environment variable.
  std::string_view origin;       ///< What the value is: "the password of AUTH".
  Bytes password;  ///< What matters inside the value, if that is base64 as in Basic authorization.
  bool is_cookie = false;
  bool is_proof = false;  ///< See Login::is_proof.
};

/// The credentials in all that a client sent on one connection, in order and none overlapping. They are told
/// by the names of fields, by the forms of well-known logins, and by patterns for text that has no dissector.
std::vector<Credential> find_credentials(const Dissection& requests);

/// Whether a field's name says that it holds a credential.
bool is_credential(const FoundField& field);

/// A leaf's span in its source, without the quotes of a JSON string.
Span text_span(const Node& leaf);

/// The coding that gives this field's value its spelling on the wire, if it is not spelt plainly.
std::optional<Coding> coding_of(const Node& leaf);

}  // namespace wireprobe
