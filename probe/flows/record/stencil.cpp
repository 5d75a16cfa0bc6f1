#include "probe/flows/record/stencil.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "probe/model/ascii.hpp"
#include "probe/model/regex.hpp"
#include "probe/model/text.hpp"

namespace wireprobe::recorder {
namespace {

void add_text(std::vector<Part>& parts, std::string_view text) {
  if (text.empty()) return;
  if (parts.empty() || parts.back().form != Part::Form::send) parts.emplace_back();
  parts.back().bytes += text;
}

/// Where the client really sent the text of a name, a new part starts after its `$`, so it is not filled in.
void add_literal(std::vector<Part>& parts, std::string_view bytes) {
  static const Regex name{R"(\$\{[A-Za-z_]\w*(?::\w+)?\})"};
  while (const auto match = name.search(bytes)) {
    add_text(parts, bytes.substr(0, match->whole.begin + 1));
    parts.emplace_back();
    bytes.remove_prefix(match->whole.begin + 1);
  }
  add_text(parts, bytes);
}

void add_filling(std::vector<Part>& parts, const Filling& filling, std::optional<Coding> coding) {
  if (filling.name.empty()) return add_literal(parts, coding ? coded(*coding, filling.bytes) : filling.bytes);
  add_text(parts,
           coding ? fmt::format("${{{}:{}}}", filling.name, name_of(*coding)) : "${" + filling.name + "}");
}

/// The spelling that gives the bytes that were sent.
std::optional<LengthSpelling> spelling_of(const StatedLength& stated, std::string_view field) {
  using enum LengthSpelling;
  const auto first_of =
      [&](std::initializer_list<LengthSpelling> spellings) -> std::optional<LengthSpelling> {
    for (const LengthSpelling spelling : spellings) {
      if (spell_length(spelling, static_cast<std::int64_t>(stated.value)) == field) return spelling;
    }
    return std::nullopt;
  };
  switch (stated.spelling) {
    case StatedLength::Spelling::decimal: return first_of({decimal});
    case StatedLength::Spelling::hex:
      return to_lower(field) == spell_length(hex, static_cast<std::int64_t>(stated.value))
                 ? std::optional{hex}
                 : std::nullopt;
    case StatedLength::Spelling::big_endian: return first_of({u8, u16be, u24be, u32be});
    case StatedLength::Spelling::little_endian: return first_of({u8, u16le, u24le, u32le});
    case StatedLength::Spelling::varint: return first_of({varint});
    case StatedLength::Spelling::websocket: return first_of({websocket});
  }
  return std::nullopt;
}

void add_port_blanks(std::string_view sent, const Traffic& traffic, std::map<std::size_t, Blank>& blanks) {
  const std::string& port = traffic.port;
  for (auto at = sent.find(port); at != std::string_view::npos && !port.empty();
       at = sent.find(port, at + 1)) {
    const Span span{at, at + port.size()};
    const bool is_whole =
        (at == 0 || !is_digit(sent[at - 1])) && (span.end == sent.size() || !is_digit(sent[span.end]));
    // A port that was chosen by hand, such as 8000, is also a common number.
    const bool is_port = port.size() == 5 || (at > 1 && sent[at - 1] == ':' && is_alphanumeric(sent[at - 2]));
    const auto next = blanks.lower_bound(span.end);
    const bool is_free = next == blanks.begin() || std::prev(next)->second.span.end <= at;
    if (is_whole && is_port && is_free) blanks.emplace(at, Blank{.span = span});
  }
}

}  // namespace

Stencil::Stencil(const Dissection& requests, std::map<std::size_t, Blank> blanks)
    : bytes_(requests.whole().bytes()), blanks_(std::move(blanks)) {
  for (const Message& message : requests.messages) {
    const std::size_t lengths_before = lengths_.size();
    for (const StatedLength& stated : message.lengths) add_length(stated);
    const std::vector<const Blank*> inside = blanks_in(message.root.extent);
    Span whole{safe_cut(message.root.extent.begin), inside.empty() ? 0 : inside.back()->span.end};
    if (lengths_.size() > lengths_before) whole.end = std::max(whole.end, message.root.extent.end);
    if (whole.end > 0) uncut_.insert_or_assign(whole.begin, whole);
  }
}

void Stencil::add_length(const StatedLength& stated) {
  if (stated.counts_children || stated.source->decoded_source() != nullptr) return;
  const Span field = stated.source->locate(stated.field);
  const Span covers = stated.source->locate(stated.covers);
  const Span counted{std::max(covers.begin, field.end), covers.end};
  const auto spelling = spelling_of(stated, field.of(bytes_));
  // A frame's length is computed in any case, so that it is written as `frame`.
  const bool matters = !blanks_in(counted).empty() || spelling == LengthSpelling::websocket;
  if (!spelling || !matters || counted.end < counted.begin || !blanks_in(field).empty()) return;
  lengths_.emplace(field.begin, Length{field, counted, *spelling,
                                       static_cast<std::int64_t>(stated.value - counted.size())});
}

std::size_t Stencil::safe_cut(std::size_t offset) const {
  const auto next = uncut_.lower_bound(offset);
  return next != uncut_.begin() && std::prev(next)->second.end > offset ? std::prev(next)->first : offset;
}

std::vector<const Blank*> Stencil::blanks_in(Span span) const {
  std::vector<const Blank*> found;
  for (auto each = blanks_.lower_bound(span.begin); each != blanks_.end() && each->first < span.end; ++each)
    found.push_back(&each->second);
  return found;
}

std::vector<Part> Stencil::parts(Span span, const Filler& fill) const {
  std::vector<Part> all;
  for (std::size_t at = span.begin; at < span.end;) {
    const auto blank = blanks_.lower_bound(at);
    auto length = lengths_.lower_bound(at);
    while (length != lengths_.end() && length->first < span.end && length->second.counted.end > span.end)
      ++length;
    const std::size_t next = std::min({blank == blanks_.end() ? span.end : blank->first,
                                       length == lengths_.end() ? span.end : length->first, span.end});
    add_literal(all, Span{at, next}.of(bytes_));
    if (next == span.end) break;
    if (blank != blanks_.end() && blank->first == next) {
      add_filling(all, fill(blank->second), blank->second.coding);
      at = blank->second.span.end;
      continue;
    }
    const auto& [field, counted, spelling, plus] = length->second;
    all.push_back({.form = Part::Form::length,
                   .spelling = spelling,
                   .plus = plus,
                   .between = parts({field.end, counted.begin}, fill),
                   .of = parts(counted, fill)});
    at = counted.end;
  }
  return all;
}

std::vector<Stencil> make_stencils(const History& history, const std::vector<Secret>& secrets,
                                   const std::vector<Issued>& issued) {
  std::vector<std::map<std::size_t, Blank>> blanks(history.conversations().size());
  const auto add = [&](Blank::Kind kind, const auto& values) {
    for (std::size_t index = 0; index < values.size(); ++index) {
      for (const Place& use : values[index].uses)
        blanks[use.conversation].emplace(use.span.begin, Blank{kind, index, use.span, use.coding});
    }
  };
  add(Blank::Kind::secret, secrets);
  add(Blank::Kind::issued, issued);
  std::vector<Stencil> stencils;
  for (std::size_t index = 0; index < blanks.size(); ++index) {
    add_port_blanks(history.sent(index), history.traffic(), blanks[index]);
    stencils.emplace_back(*history.conversations()[index].requests, std::move(blanks[index]));
  }
  return stencils;
}

void prefer_hex(std::vector<Part>& parts) {
  for_each_part(parts, [](Part& part) {
    const bool is_binary = escape(part.bytes).size() > 2 * part.bytes.size() + 1;
    if (part.form == Part::Form::send && is_binary && part.bytes.find("${") == Bytes::npos)
      part.form = Part::Form::hex;
  });
}

}  // namespace wireprobe::recorder
