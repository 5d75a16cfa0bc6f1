#include "diff/noise/byte_pieces.hpp"

#include <cmath>
#include <map>

#include "diff/noise/times.hpp"

namespace wireprobe::noise {
namespace {

/// Sorts the offsets of byte strings into pieces, by which servers vary there.
class ByteSorter {
 public:
  ByteSorter(const Sampling& sampling, const std::vector<std::string_view>& values)
      : sampling_(sampling), values_(values), varying_(sampling.size()) {}

  /// Looks at one byte of each value.
  void add(std::size_t offset, bool from_end) {
    const auto place = [&](std::string_view value) { return from_end ? value.size() - 1 - offset : offset; };
    const auto byte_of = [&](std::string_view value) { return value[place(value)]; };
    if (all_alike(values_, byte_of)) return;
    for (std::size_t server = 0; server < sampling_.size(); ++server)
      varying_[server] = !all_alike(sampling_[server].of(values_), byte_of);
    const bool is_steady = std::ranges::count(varying_, true) == 0;
    if (from_end && !is_steady) return;
    Piece& piece = pieces_[varying_];
    piece.texts.resize(values_.size());
    piece.spans.resize(values_.size());
    for (std::size_t index = 0; index < values_.size(); ++index) {
      constexpr std::size_t most_spans = 10'000;
      const std::size_t at = place(values_[index]);
      std::vector<Span>& spans = piece.spans[index];
      piece.texts[index] += values_[index][at];
      if (spans.empty() || (spans.back().end != at && spans.size() < most_spans)) spans.push_back({at, at});
      spans.back() = {std::min(spans.back().begin, at), std::max(spans.back().end, at + 1)};
    }
  }

  std::vector<Piece> pieces() && {
    std::vector<bool> everyone;
    for (const ServerSamples& server : sampling_) everyone.push_back(server.count() > 1);
    const std::size_t random = pieces_.contains(everyone) ? pieces_[everyone].texts[0].size() : 0;
    std::vector<Piece> found;
    for (auto& [varying, piece] : pieces_) {
      // A random byte is the same in two samples once in 256 times.
      const bool is_steady = std::ranges::count(varying, true) == 0;
      piece.is_plain = is_steady ? piece.texts[0].size() * 1000 > random : random == 0;
      for (auto& spans : piece.spans) std::ranges::sort(spans);
      found.push_back(std::move(piece));
    }
    return found;
  }

 private:
  const Sampling& sampling_;
  const std::vector<std::string_view>& values_;
  std::vector<bool> varying_;
  std::map<std::vector<bool>, Piece> pieces_;
};

Bytes in_decimal(std::string_view bytes, bool is_big_endian) {
  std::uint64_t number = 0;
  for (std::size_t at = 0; at < bytes.size(); ++at)
    number = number << 8 | static_cast<unsigned char>(bytes[is_big_endian ? at : bytes.size() - 1 - at]);
  return std::to_string(number);
}

/// Whether each server's numbers change, and keep one distance from its clock as they do.
bool follows_clocks(const Sampling& sampling, const std::vector<Bytes>& numbers,
                    const std::vector<std::optional<WallTime>>& clocks) {
  constexpr double jitter_in_seconds = 3;
  return std::ranges::all_of(sampling, [&](const ServerSamples& server) {
    std::vector<double> distances;
    for (std::size_t index = server.range.begin; index < server.range.end; ++index) {
      const auto time = read_time(numbers[index]);
      if (!time || (!clocks[index] && !server.is_stored)) return false;
      distances.push_back(clocks[index] ? time->ahead_of(*clocks[index]) : 0);
    }
    const bool changes = server.count() == 1 || !all_alike(server.of(numbers), std::identity());
    return changes && std::ranges::max(distances) - std::ranges::min(distances) <= jitter_in_seconds;
  });
}

}  // namespace

std::vector<Piece> cut_bytes(const Sampling& sampling, const std::vector<std::string_view>& values,
                             const std::vector<Span>& skipped) {
  const std::size_t shortest = std::ranges::min(values, {}, &std::string_view::size).size();
  const auto size_of = [](std::string_view value) { return value.size(); };
  const bool sizes_vary = std::ranges::any_of(
      sampling, [&](const ServerSamples& server) { return !all_alike(server.of(values), size_of); });
  ByteSorter sorter(sampling, values);
  constexpr std::size_t block = 4096;
  for (std::size_t offset = 0; offset < shortest; ++offset) {
    const auto block_of = [&](std::string_view value) { return value.substr(offset, block); };
    while (offset % block == 0 && offset + block < shortest && all_alike(values, block_of)) offset += block;
    const auto holds = [&](Span span) { return span.begin <= offset && offset < span.end; };
    if (std::ranges::none_of(skipped, holds)) sorter.add(offset, false);
  }
  for (std::size_t offset = 0; sizes_vary && offset < shortest; ++offset) sorter.add(offset, true);
  return std::move(sorter).pieces();
}

std::vector<Piece> find_binary_times(const Sampling& sampling, const std::vector<std::string_view>& values,
                                     const std::vector<std::optional<WallTime>>& clocks) {
  constexpr std::size_t furthest = 1024;
  const std::size_t end = std::min(furthest, std::ranges::min(values, {}, &std::string_view::size).size());
  const auto time_at = [&](Span span, bool is_big_endian) -> std::optional<Piece> {
    if (span.end > end || !read_time(in_decimal(span.of(values[0]), is_big_endian))) return std::nullopt;
    Piece piece{.spans = {values.size(), {span}}};
    for (const std::string_view value : values)
      piece.texts.push_back(in_decimal(span.of(value), is_big_endian));
    return follows_clocks(sampling, piece.texts, clocks) ? std::optional(std::move(piece)) : std::nullopt;
  };
  std::vector<Piece> times;
  for (std::size_t at = 0; at < end; ++at) {
    for (const auto& [width, is_big_endian] : {std::pair{8U, true}, {8U, false}, {4U, true}, {4U, false}}) {
      auto time = time_at({at, at + width}, is_big_endian);
      if (!time) continue;
      times.push_back(std::move(*time));
      at += width - 1;
      break;
    }
  }
  return times;
}

}  // namespace wireprobe::noise
