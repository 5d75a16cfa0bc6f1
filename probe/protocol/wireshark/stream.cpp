#include "probe/protocol/wireshark/stream.hpp"

#include <algorithm>

namespace wireprobe::wireshark {
namespace {

constexpr std::size_t largest_datagram = 65'507;
constexpr std::size_t longest_name = 256;

/// A port stays a number. A secret shows its name where that fits: `${TOKEN}****`.
Bytes stand_in_for(std::string_view name, std::size_t width) {
  if (name == "${$}") return "$";
  const bool is_port = name == "${PORT}" || name == "${PORT2}";
  Bytes text(!is_port && name.size() <= width ? name : "");
  text.resize(width, is_port ? '1' : '*');
  return text;
}

}  // namespace

Span WireBytes::append(std::string_view masked, const Widths& widths) {
  const std::size_t begin = bytes_.size();
  std::size_t done = 0;
  for (std::size_t at = widths.empty() ? Bytes::npos : masked.find("${"); at != Bytes::npos;
       at = masked.find("${", std::max(at + 1, done))) {
    const std::string_view rest = masked.substr(at, longest_name);
    const auto name = widths.find(rest.substr(0, rest.find('}') + 1));
    if (name == widths.end()) continue;
    bytes_.append(masked.substr(done, at - done)).append(stand_in_for(name->first, name->second));
    done = at + name->first.size();
    stand_ins_.push_back({{bytes_.size() - name->second, bytes_.size()}, masked_size_ + done});
  }
  bytes_.append(masked.substr(done));
  masked_size_ += masked.size();
  return {begin, bytes_.size()};
}

std::size_t WireBytes::masked_offset(std::size_t offset) const {
  const auto later =
      std::ranges::partition_point(stand_ins_, [&](const StandIn& one) { return one.wire.begin < offset; });
  if (later == stand_ins_.begin()) return offset;
  const StandIn& last = *std::prev(later);
  return last.masked_end + offset - std::min(offset, last.wire.end);
}

bool WireBytes::touches_stand_in(Span span) const {
  const auto first = std::ranges::partition_point(
      stand_ins_, [&](const StandIn& one) { return one.wire.end <= span.begin; });
  return first != stand_ins_.end() && first->wire.begin < span.end;
}

void Stream::add(Sender sender, std::string_view masked, const Widths& widths) {
  const Span added = sides[static_cast<std::size_t>(sender)].append(masked, widths);
  const std::size_t largest = datagrams ? largest_datagram : largest_segment;
  if (datagrams && added.size() == 0) packets.push_back({sender, added});
  for (std::size_t at = added.begin; at < added.end; at += largest)
    packets.push_back({sender, {at, std::min(at + largest, added.end)}});
}

void Stream::add(const Dialogue& dialogue, const Turn& turn) {
  if (turn.sent.size() > 0) add(Sender::client, turn.sent.of(dialogue.sent), *dialogue.widths);
  std::string_view rest = turn.entry->bytes;
  for (const std::size_t size : turn.entry->datagrams) {
    add(Sender::server, rest.substr(0, size), *dialogue.widths);
    rest.remove_prefix(std::min(size, rest.size()));
  }
  if (!rest.empty()) add(Sender::server, rest, *dialogue.widths);
}

}  // namespace wireprobe::wireshark
