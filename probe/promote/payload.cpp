#include "probe/promote/steps.hpp"

namespace wireprobe {
namespace {

using Expressions = Code::Expressions;

struct PayloadWriter {
  std::string_view eol;
  const std::string& connection;
  Code& code;

  Expressions pieces_of(const Part& part) {
    switch (part.form) {
      case Part::Form::send: return code.pieces(part.bytes, true);
      case Part::Form::line: return code.pieces(part.bytes + Bytes{eol}, true);
      case Part::Form::hex:
      case Part::Form::file: return code.pieces(part.bytes);
      case Part::Form::host: return {code.call("server", "authority")};
      case Part::Form::cookies: return {code.call("server", "cookie_header", {code.text(part.bytes, true)})};
      case Part::Form::command:
        return {code.call(connection, "output_of", {code.plain(part.bytes), code.file(part.folder)})};
      case Part::Form::length: break;
    }
    Expressions arguments{std::to_string(part.plus), code.concat(pieces_of(part.between)),
                          code.concat(pieces_of(part.of))};
    if (part.spelling == LengthSpelling::decimal) return {code.call("server", "decimal_length", arguments)};
    arguments.insert(arguments.begin(), code.plain(name_of(part.spelling)));
    return {code.call("server", "coded_length", arguments)};
  }

  Expressions repeated(const Expressions& pieces, std::size_t times) {
    return times == 1
               ? pieces
               : Expressions{code.call("server", "repeat", {code.concat(pieces), std::to_string(times)})};
  }

  Expressions pieces_of(const std::vector<Part>& parts) {
    // A Host header that needs no lookup reads better as a part of its line.
    std::vector<Part> joined;
    for (Part part : parts) {
      if (part.form == Part::Form::host &&
          (!code.options.like.address || !code.options.like.tls.name.empty()))
        part = {.bytes = code.options.like.tls.name.empty() ? part.bytes
                                                            : code.options.like.tls.name + ":${PORT}"};
      const auto is_text = [](const Part& each) { return each.form == Part::Form::send && each.repeat == 1; };
      if (!joined.empty() && is_text(joined.back()) && is_text(part)) {
        joined.back().bytes += part.bytes;
      } else {
        joined.push_back(part);
      }
    }
    Expressions pieces;
    for (const Part& part : joined) append(pieces, repeated(pieces_of(part), part.repeat));
    return pieces;
  }
};

}  // namespace

Code::Expressions write_payload(const Step& step, std::string_view eol, const std::string& connection,
                                Code& code) {
  PayloadWriter writer{eol, connection, code};
  return writer.repeated(writer.pieces_of(step.parts), step.repeat);
}

}  // namespace wireprobe
