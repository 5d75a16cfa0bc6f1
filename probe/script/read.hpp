#pragma once

#include <optional>
#include <string>
#include <vector>

#include "probe/model/script.hpp"
#include "probe/script/fields.hpp"

/// The readers of a script's sections. Each throws Error.
namespace wireprobe {

/// One step on its own; `script` gives the names of the secrets.
Step read_step(const Field& field, const Script& script);

/// What `key`, one of keys::payloads, sends together with its companions.
std::vector<Part> read_parts(const Fields& fields, const keys::Key& key);
std::size_t read_repeat(const Fields& fields);

/// Reads `secrets` and `fallbacks`.
void read_secrets(const Fields& top, Script& script);

/// Reads the settings, `setup` and `probes`. The secrets and the spec have been read.
void read_probes(const Fields& top, Script& script);

std::vector<Server> read_server_mapping(const Field& field);
/// The folder in which the commands of a server, a codec or a step run.
std::string read_folder(const Fields& fields, const Field& owner);

/// Reads `spec`, `codecs` and `cases`.
void read_spec(const Fields& top, Script& script);
std::optional<Claims> read_claims(const Fields& owner);
/// The id under the key `rule`, which must be in `spec`, or nothing.
std::string read_rule_id(const Fields& owner, const Spec& spec);

/// What is wrong with JSON text, or nothing. Huge numbers and lone surrogates are allowed.
std::string json_fault(std::string_view text);

}  // namespace wireprobe
