#pragma once

#include <string>
#include <vector>

#include "probe/model/basics.hpp"
#include "probe/model/kind.hpp"

namespace wireprobe {

/// What some servers did when their difference was accepted.
struct Deed {
  std::vector<std::string> servers;
  Bytes did;

  bool operator==(const Deed&) const = default;
};

struct AcceptedPlace {
  std::string probe;
  std::string step;  ///< "2" or "setup 1".
  std::string conn;
  Bytes subject;
  std::vector<Deed> deeds;

  bool operator==(const AcceptedPlace&) const = default;
};

/// One entry of accepted.yaml. Its id only names it: what it accepts is decided by the deeds.
struct Acceptance {
  std::string id;
  Kind kind = Kind::bytes;
  std::string why;
  Bytes subject;                      ///< For a point of style, which is accepted wherever it shows.
  std::vector<Deed> deeds;            ///< The same. A server with several styles has several.
  std::vector<AcceptedPlace> places;  ///< For any other kind.

  bool operator==(const Acceptance&) const = default;
};

constexpr bool is_style(Kind kind) { return kind >= Kind::key_order; }

}  // namespace wireprobe
