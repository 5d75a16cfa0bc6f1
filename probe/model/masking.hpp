#pragma once

#include <map>
#include <string>
#include <vector>

#include "probe/model/basics.hpp"
#include "probe/model/regex.hpp"
#include "probe/model/secret_pieces.hpp"
#include "probe/model/transcript.hpp"

namespace wireprobe {

/// What `${NAME}` stands for, keyed by the bare name.
using Values = std::map<std::string, Bytes, std::less<>>;

/// Replaces each `${NAME}` that is in `values`, in one pass. Any other `$` is left alone.
Bytes fill(std::string_view text, const Values& values);

/// The reverse of fill(), for replies: puts `${PORT}`, `${PORT2}`, `${DIR}` and the names of secrets in
/// place of their values. A port counts only as a whole number. A secret is also found in its common
/// encodings, as `${NAME:hex}`, `${NAME:base64}` or `${NAME:spelt-MARK}`, and in pieces, as
/// `${NAME:part-0-8}`. Where a reply really holds the text of such a name, its `$` becomes `${$}`, so that
/// different replies never mask to the same bytes.
class Mask {
 public:
  Mask(const Values& places, const Values& secrets);

  /// Adds each name that it used to `widths`.
  Bytes apply(Bytes bytes, Widths& widths) const;
  Bytes apply(Bytes bytes) const;

 private:
  struct Needle {
    Bytes value;
    std::string name;
    bool whole_number = false;
    std::size_t width = 0;               ///< How much of `value` the name replaces.
    std::optional<Regex> spellings;      ///< Searched for in place of `value`. `name` then lacks its mark.
    std::optional<SecretPieces> pieces;  ///< The same, and `name` lacks the offsets.
  };
  void add(Bytes value, const std::string& name, bool whole_number = false);

  std::vector<Needle> needles_;
};

/// The offset in masked bytes that lies `count` wire bytes after `from`, as a length field counts them.
/// It is beyond `masked.size()` if the bytes run out first.
std::size_t skip_wire_bytes(std::string_view masked, std::size_t from, std::size_t count,
                            const Widths& widths);

}  // namespace wireprobe
