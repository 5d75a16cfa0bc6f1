#pragma once

#include <vector>

#include "probe/flows/fuzz/edit.hpp"
#include "probe/model/probe.hpp"

namespace wireprobe {

/// What a script shows about the language that its servers speak.
struct Dialect {
  /// A member of a JSON object, as written.
  struct Member {
    Bytes key;
    Bytes value;

    auto operator<=>(const Member&) const = default;
  };

  std::vector<Member> members;
  std::vector<Bytes> verbs;  ///< The first words of lines of text.
  bool resp = false;         ///< The servers answer in RESP, so a line of words can be an array too.
};

Dialect read_dialect(const std::vector<Probe>& probes, bool resp);

/// Every operator that fits the message, at every place where it fits. The same input gives the same list.
std::vector<Edit> edits_for(std::string_view message, std::string_view eol, const Dialect& dialect);

bool is_http_request(std::string_view message);
bool is_resp_array(std::string_view message);

// The operators of each format, for edits_for().
void add_byte_edits(std::string_view message, std::string_view eol, std::vector<Edit>& edits);
void add_binary_edits(std::string_view message, std::vector<Edit>& edits);
void add_text_edits(std::string_view message, const Dialect& dialect, std::vector<Edit>& edits);
void add_http_edits(std::string_view message, std::vector<Edit>& edits);
void add_resp_edits(std::string_view message, const Dialect& dialect, std::vector<Edit>& edits);

/// The operators for one word of a command, however the command is framed.
void add_argument_edits(const EditSite& site, std::string_view message, Span word);

/// The words as a RESP array of bulk strings.
Bytes resp_array(const std::vector<std::string_view>& words);

}  // namespace wireprobe
