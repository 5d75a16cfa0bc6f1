#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "probe/model/masking.hpp"

namespace wireprobe {

struct Credential {
  std::string name;  ///< For an environment variable.
  Bytes value;
  std::string_view origin;  ///< What the value is: "the password of AUTH".
};

/// The credentials in all that a client sent on one connection. Several may have the same name.
std::vector<Credential> find_credentials(std::string_view requests);

/// Gives each distinct value a name of its own: that of a `declared` secret or of a likely variable in
/// `environment` that holds the value, else its own with a number if need be. `declared` ones come first.
/// Throws Error if there are too many.
std::vector<Credential> name_credentials(const std::vector<Credential>& found, const Values& declared,
                                         const Values& environment);

/// A shell command that does the same, with `${NAME}` for each secret in it, whatever the quoting.
std::string hide_in_command(std::string_view command, const Values& secrets);

}  // namespace wireprobe
