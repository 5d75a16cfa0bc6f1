#include "diff/noise/varying.hpp"

#include "diff/noise/times.hpp"
#include "diff/noise/traits.hpp"
#include "probe/model/text.hpp"

namespace wireprobe::noise {
namespace {

/// Longer text is compared byte by byte, which bounds the memory.
constexpr std::size_t longest_text = 1 << 18;

/// Gathers the contrasts of a field's pieces into one.
class Gatherer {
 public:
  explicit Gatherer(const VaryingField& field) : sampling_(field.sampling) {
    all_.labels.resize(field.values.size());
    all_.marks.resize(field.values.size());
  }

  /// `label_of` takes a server and one of its values.
  template <typename LabelOf>
  void add(const Contrast& contrast, const std::vector<std::vector<Span>>& spans, LabelOf label_of) {
    all_.is_doubtful = all_.is_doubtful || contrast.is_doubtful;
    if (!contrast.differs()) return;
    // The weakest part counts, since luck must not add a word to a label.
    all_.chance = std::max(all_.chance, contrast.chance);
    if (std::ranges::count(partitions_, contrast.sides) == 0) partitions_.push_back(contrast.sides);
    for (std::size_t server = 0; server < sampling_.size(); ++server) {
      for (std::size_t value = sampling_[server].range.begin; value < sampling_[server].range.end; ++value) {
        Bytes& label = all_.labels[value];
        label.append(label.empty() ? "" : ", ").append(label_of(server, value));
        std::ranges::copy(spans[value], std::back_inserter(all_.marks[value]));
      }
    }
  }

  MarkedContrast gathered() && {
    std::vector<Bytes> labels;
    for (const ServerSamples& server : sampling_) labels.push_back(all_.labels[server.range.begin]);
    if (!partitions_.empty()) all_.sides = refine(partitions_, labels);
    for (auto& marks : all_.marks) std::ranges::sort(marks);
    return std::move(all_);
  }

 private:
  const Sampling& sampling_;
  std::vector<Partition> partitions_;
  MarkedContrast all_;
};

/// Notes the piece's texts, and gives the fields that had them before.
std::vector<Bytes> earlier_fields(const VaryingField& field, const Piece& piece) {
  constexpr std::size_t shortest_id = 3;  // Shorter values are too often equal by luck.
  std::vector<Bytes> fields(piece.texts.size());
  for (std::size_t value = 0; value < fields.size(); ++value) {
    if (piece.texts[value].size() < shortest_id) continue;
    const auto [first, is_new] = field.first_fields[value]->try_emplace(piece.texts[value], field.name);
    if (!is_new) fields[value] = first->second.empty() ? "an earlier reply" : first->second;
  }
  return fields;
}

/// Servers that keep to one value have no part in how the others vary.
TraitContrast contrast_varying(const VaryingField& field, const Sampling& sampling, const Piece& piece,
                               const Partition& values) {
  const std::vector<Bytes> equals = earlier_fields(field, piece);
  Sampling varying;
  Piece own{.is_shuffled = piece.is_shuffled};
  Circumstances circumstances{.slack = field.slack};
  std::vector<std::size_t> servers;
  for (std::size_t server = 0; server < sampling.size(); ++server) {
    const ServerSamples& samples = sampling[server];
    const bool may_vary = varies(samples, values) || (samples.count() == 1 && !samples.is_seconded);
    if (!may_vary && !piece.is_shuffled) continue;
    servers.push_back(server);
    varying.push_back(samples);
    varying.back().range = {own.texts.size(), own.texts.size() + samples.count()};
    std::ranges::copy(samples.of(piece.texts), std::back_inserter(own.texts));
    std::ranges::copy(samples.of(field.clocks), std::back_inserter(circumstances.clocks));
    std::ranges::copy(samples.of(equals), std::back_inserter(circumstances.equals));
  }
  if (varying.size() < 2) return {};
  TraitContrast among = contrast_traits(varying, own, circumstances);
  if (!among.differs()) return among;
  TraitContrast all = among;
  all.sides.assign(sampling.size(), abstains);
  all.labels.assign(sampling.size(), "steady");
  for (std::size_t index = 0; index < servers.size(); ++index) {
    all.sides[servers[index]] = among.sides[index];
    all.labels[servers[index]] = among.labels[index];
  }
  return all;
}

/// Two servers often tell the same time, which does not make it a constant.
Sampling sampling_for(const VaryingField& field, const Piece& piece) {
  Sampling sampling = field.sampling;
  for (ServerSamples& server : sampling)
    server.is_seconded = server.is_seconded && !read_time(piece.texts[server.range.begin]);
  return sampling;
}

}  // namespace

Sifted sift(const VaryingField& field) {
  const bool is_text = field.is_text && std::ranges::all_of(field.values, [](std::string_view value) {
                         return value.size() <= longest_text;
                       });
  Gatherer difference(field);
  Gatherer instability(field);
  Sifted sifted{.varying = std::vector<std::vector<Span>>(field.values.size())};
  for (const Piece& piece : (is_text ? cut_texts : cut_bytes)(field.sampling, field.values)) {
    const Sampling sampling = sampling_for(field, piece);
    const Partition values =
        partition_by(piece.texts, [](const Bytes& text) { return std::string_view(text); });
    const auto text_of = [&](std::size_t /*server*/, std::size_t value) {
      const Bytes& text = piece.texts[value];
      return !field.is_text ? to_hex(text) : text.empty() ? "nothing" : text;
    };
    const Steadiness steadiness = steadiness_of(sampling, values, piece.is_plain);
    difference.add(steadiness.difference, piece.spans, [&](std::size_t server, std::size_t value) {
      return varies(sampling[server], values) ? "varies" : text_of(server, value);
    });
    instability.add(steadiness.instability, piece.spans, text_of);
    if (std::ranges::none_of(sampling, [&](const ServerSamples& server) { return varies(server, values); }))
      continue;
    for (std::size_t value = 0; value < field.values.size(); ++value)
      std::ranges::copy(piece.spans[value], std::back_inserter(sifted.varying[value]));
    if (!is_text || field.is_binary_id) continue;
    const TraitContrast traits = contrast_varying(field, sampling, piece, values);
    difference.add(traits, piece.spans,
                   [&](std::size_t server, std::size_t /*value*/) { return traits.labels[server]; });
  }
  if (!is_text) {
    const std::size_t shortest = std::ranges::min(field.values, {}, &std::string_view::size).size();
    std::vector<std::size_t> sizes;
    std::vector<std::vector<Span>> tails;
    for (const std::string_view value : field.values) {
      sizes.push_back(value.size());
      tails.push_back({{shortest, value.size()}});
      if (value.size() > shortest) sifted.varying[sizes.size() - 1].push_back(tails.back()[0]);
    }
    const TraitContrast lengths = contrast_sizes(field.sampling, sizes, "byte");
    difference.add(lengths, tails,
                   [&](std::size_t server, std::size_t /*value*/) { return lengths.labels[server]; });
  }
  sifted.difference = std::move(difference).gathered();
  sifted.instability = std::move(instability).gathered();
  return sifted;
}

}  // namespace wireprobe::noise
