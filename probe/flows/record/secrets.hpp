#pragma once

#include <optional>
#include <string>
#include <vector>

#include "probe/flows/record/follow.hpp"
#include "probe/model/script.hpp"

namespace wireprobe::recorder {

/// A credential that the client knew by itself.
struct Secret {
  std::string name;  ///< For an environment variable.
  Bytes value;
  std::string origin;     ///< What the value is: "the password of AUTH".
  bool is_given = false;  ///< The user has it in a variable of this name already.
  bool is_proof = false;  ///< See Login::is_proof.
  /// If the value is base64 of a text that holds another secret: that one's index.
  std::optional<std::size_t> holds;
  std::vector<Place> uses;
  std::optional<Fallback> fallback;
};

/// What is known about the client besides its traffic.
struct ClientFacts {
  std::vector<std::string> words;  ///< Its command.
  Values environment;
  Values declared;  ///< The secrets of the script that is recorded from.
};

/// Finds every place where a secret stands. A credential that the server issued is none: its Issued is made
/// certain. A use that would take only a part of a secret is dropped. Throws Error if there are too many.
std::vector<Secret> find_secrets(const History& history, const ClientFacts& client,
                                 std::vector<Issued>& issued);

/// The text whose base64 a secret is, with `inner` in place of the secret that it holds.
Bytes with_inner(const Secret& secret, const std::vector<Secret>& all, std::string_view inner);

/// The values in a client's command and environment that are given to it as credentials. One from a variable
/// has its name.
std::vector<Secret> given_credentials(const ClientFacts& client);

/// A shell command that does the same, with `${NAME}` for each secret in it, whatever the quoting.
std::string hide_in_command(std::string_view command, const Values& secrets);

/// Whether the text stands in a server's commands, `env` or `files`.
bool mentions(const Server& server, std::string_view text);

/// Puts names in place of the secrets in all of these.
void hide_in_server(Server& server, const Values& secrets);

}  // namespace wireprobe::recorder
