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
  std::string step;  ///< "2", "setup 1", or "2 on subscriber" for a connection other than `main`.

  bool operator==(const AcceptedPlace&) const = default;
};

/// What each server does about one field, and the places where that is accepted.
struct AcceptedContent {
  Kind kind = Kind::bytes;
  Bytes subject;
  std::vector<Deed> deeds;            ///< A server with several styles has several.
  std::vector<AcceptedPlace> places;  ///< None means everywhere.
  /// Format 1 does not list what follows from a difference, such as the Content-Type of an error page.
  bool implies_consequences = false;

  bool operator==(const AcceptedContent&) const = default;
};

/// One entry of accepted.yaml. Its id only names it: the contents decide what it accepts.
struct Acceptance {
  std::string id;
  std::string why;
  std::vector<AcceptedContent> contents;

  bool operator==(const Acceptance&) const = default;
};

constexpr bool is_style(Kind kind) { return kind >= Kind::key_order; }

}  // namespace wireprobe
