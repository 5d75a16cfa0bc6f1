#pragma once

#include <functional>
#include <map>
#include <vector>

#include "probe/flows/record/secrets.hpp"

namespace wireprobe::recorder {

/// A place in a request that is filled in at each replay.
struct Blank {
  enum class Kind { port, secret, issued };
  Kind kind = Kind::port;
  std::size_t index = 0;  ///< Of the secret or the issued value.
  Span span;
  std::optional<Coding> coding;
};

/// What is written for a blank: a name, or else bytes as they are.
struct Filling {
  std::string name;
  Bytes bytes;
};
using Filler = std::function<Filling(const Blank&)>;

/// The requests of one connection, with blanks in them, and with the lengths that count a blank computed.
class Stencil {
 public:
  Stencil(const Dissection& requests, std::map<std::size_t, Blank> blanks);

  /// Moves an offset back to the start of its message, if a step that ended there would cut a blank or a
  /// computed length in two.
  std::size_t safe_cut(std::size_t offset) const;
  std::vector<const Blank*> blanks_in(Span span) const;
  /// Only `send` and `length` parts. No blank or computed length may lie across an end of the span.
  std::vector<Part> parts(Span span, const Filler& fill) const;

 private:
  struct Length {
    Span field;
    Span counted;
    LengthSpelling spelling = LengthSpelling::decimal;
    std::int64_t plus = 0;
  };
  void add_length(const StatedLength& stated);

  std::string_view bytes_;
  std::map<std::size_t, Blank> blanks_;  ///< By where they start, as are the next two.
  std::map<std::size_t, Length> lengths_;
  std::map<std::size_t, Span> uncut_;
};

/// One for each conversation.
std::vector<Stencil> make_stencils(const History& history, const std::vector<Secret>& secrets,
                                   const std::vector<Issued>& issued);

/// Turns `send` parts that hold no name and little text into `hex`.
void prefer_hex(std::vector<Part>& parts);

}  // namespace wireprobe::recorder
