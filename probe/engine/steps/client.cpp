#include "probe/engine/steps/client.hpp"

#include <algorithm>

#include "probe/model/regex.hpp"

namespace wireprobe {

Client::Client(const Probe& probe, const Server& server, Values values, Shell shell)
    : probe_(probe), server_(server), values_(std::move(values)), shell_(std::move(shell)) {}

Bytes Client::bytes_of(std::size_t step) { return payload(probe_.steps[step], probe_.settings.eol, values_); }

std::vector<std::string> Client::finish(std::size_t index, std::span<const Heard> heard) {
  const Step& step = probe_.steps[index];
  const auto own = std::ranges::find(heard, step.conn, &Heard::conn);
  if (own == heard.end()) return {};
  std::vector<std::string> unmet;
  const auto search = [&](const std::string& pattern) { return Regex{pattern}.search(own->bytes); };
  if (const auto& expect = step.expect) {
    if (expect->text && fill(*expect->text, values_) != own->bytes) unmet.emplace_back("text");
    if (expect->match && !search(*expect->match)) unmet.emplace_back("match");
    if (expect->not_match && search(*expect->not_match)) unmet.emplace_back("not");
    if (expect->end && *expect->end != own->end) unmet.emplace_back("end");
  }
  for (const Save& save : step.save) {
    if (const auto match = search(save.regex)) {
      values_[save.name] = match->group.of(own->bytes);
    } else {
      unmet.push_back("save " + save.name);
    }
  }
  return unmet;
}

std::optional<Bytes> sent_if_computed(const Step& step, std::string_view eol, const Bytes& bytes,
                                      const Mask& mask, Widths& widths) {
  constexpr std::size_t most_kept = std::size_t{1} << 20;
  if (bytes.size() > most_kept) return std::nullopt;
  const Bytes plain = payload(step, eol);
  if (bytes == plain) return std::nullopt;
  Widths used;
  Bytes masked = mask.apply(bytes, used);
  if (masked == plain) return std::nullopt;
  widths.merge(used);
  return masked;
}

std::vector<std::string_view> pieces_of(std::string_view bytes, const Step& step) {
  std::vector<std::string_view> pieces;
  std::size_t done = 0;
  const auto cut_at = [&](std::size_t offset) {
    if (offset <= done || offset >= bytes.size()) return;
    pieces.push_back(bytes.substr(done, offset - done));
    done = offset;
  };
  for (std::size_t offset = 1; step.split_each && offset < bytes.size(); ++offset) cut_at(offset);
  std::ranges::for_each(step.split, cut_at);
  pieces.push_back(bytes.substr(done));
  return pieces;
}

}  // namespace wireprobe
