#include "diff/noise/varying.hpp"

#include "diff/noise/byte_pieces.hpp"
#include "diff/noise/slow_times.hpp"
#include "diff/noise/times.hpp"
#include "diff/noise/traits.hpp"
#include "probe/model/text.hpp"

namespace wireprobe::noise {
namespace {

/// Longer text is compared byte by byte, which bounds the memory.
constexpr std::size_t longest_text = 1 << 20;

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
    for (auto& marks : all_.marks) {
      std::ranges::sort(marks);
      marks.erase(std::unique(marks.begin(), marks.end()), marks.end());
    }
    return std::move(all_);
  }

 private:
  const Sampling& sampling_;
  std::vector<Partition> partitions_;
  MarkedContrast all_;
};

/// Notes the piece's texts, and gives the fields that had them before.
std::vector<Bytes> earlier_fields(const VaryingField& field, const Piece& piece) {
  // Shorter values are too often equal by luck, which a single stored sample cannot tell.
  const std::size_t shortest_id = std::ranges::any_of(field.sampling, &ServerSamples::is_stored) ? 8 : 3;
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

/// Like "00000000" or "abcd1234", which a random source gives less than once in a thousand times.
bool looks_made_up(std::string_view text) {
  std::size_t regular = 0;
  for (std::size_t at = 1; at < text.size(); ++at)
    regular += text[at] == text[at - 1] || text[at] == text[at - 1] + 1 ? 1 : 0;
  return regular >= 5 && 4 * regular >= 3 * (text.size() - 1);
}

/// Judges the pieces of one field.
class Sifter {
 public:
  explicit Sifter(const VaryingField& field)
      : field_(field), difference_(field), instability_(field), varying_(field.values.size()) {}

  void sift_texts() {
    for (const Piece& piece : cut_texts(field_.sampling, field_.values)) {
      const auto inner = cut_base64(field_.sampling, piece);
      for (const Piece& part : inner) judge(part, true);
      if (inner.empty()) judge(piece, true);
      if (!inner.empty()) add_traits(contrast_spelling(field_.sampling, piece), piece.spans);
    }
  }

  void sift_bytes() {
    const std::vector<Piece> times = find_binary_times(field_.sampling, field_.values, field_.clocks);
    std::vector<Span> skipped;
    for (const Piece& time : times) {
      judge(time, true);
      skipped.push_back(time.spans[0][0]);
    }
    for (const Piece& piece : cut_bytes(field_.sampling, field_.values, skipped)) judge(piece, false);
    const std::size_t shortest = std::ranges::min(field_.values, {}, &std::string_view::size).size();
    std::vector<std::size_t> sizes;
    std::vector<std::vector<Span>> tails;
    for (const std::string_view value : field_.values) {
      if (value.size() > shortest) varying_[sizes.size()].push_back({shortest, value.size()});
      sizes.push_back(value.size());
      tails.push_back({{shortest, value.size()}});
    }
    add_traits(contrast_sizes(field_.sampling, sizes, "byte"), tails);
  }

  Sifted sifted() && {
    return {std::move(difference_).gathered(), std::move(instability_).gathered(), std::move(varying_)};
  }

 private:
  void judge(const Piece& piece, bool is_text) {
    const Sampling sampling = sampling_for(piece);
    const Partition values =
        partition_by(piece.texts, [](const Bytes& text) { return std::string_view(text); });
    const auto text_of = [&](std::size_t /*server*/, std::size_t value) {
      const Bytes& text = piece.texts[value];
      return text.empty() ? "nothing" : is_text || field_.is_text ? text : to_hex(text);
    };
    const bool has_stored = std::ranges::any_of(sampling, &ServerSamples::is_stored);
    if (const auto times = is_text && has_stored ? contrast_slow_times(field_, piece.texts) : std::nullopt) {
      difference_.add(*times, piece.spans, text_of);
      return add_varying(piece);
    }
    const Steadiness steadiness = steadiness_of(sampling, values, piece.is_plain);
    difference_.add(steadiness.difference, piece.spans, [&](std::size_t server, std::size_t value) {
      return varies(sampling[server], values) ? "varies" : text_of(server, value);
    });
    instability_.add(steadiness.instability, piece.spans, text_of);
    if (std::ranges::none_of(sampling, [&](const ServerSamples& server) { return varies(server, values); }))
      return;
    add_varying(piece);
    if (is_text && !field_.is_binary_id)
      add_traits(contrast_varying(field_, sampling, piece, values), piece.spans);
  }

  void add_varying(const Piece& piece) {
    for (std::size_t value = 0; value < varying_.size(); ++value)
      std::ranges::copy(piece.spans[value], std::back_inserter(varying_[value]));
  }

  void add_traits(const TraitContrast& traits, const std::vector<std::vector<Span>>& spans) {
    difference_.add(traits, spans,
                    [&](std::size_t server, std::size_t /*value*/) { return traits.labels[server]; });
  }

  /// Decides whether a single stored sample counts as a constant. Two servers often tell the same time.
  Sampling sampling_for(const Piece& piece) const {
    Sampling sampling = field_.sampling;
    for (ServerSamples& server : sampling) {
      const Bytes& text = piece.texts[server.range.begin];
      const bool is_single = server.is_stored && server.count() == 1;
      server.is_seconded = is_single && (server.is_seconded || looks_made_up(text)) && !read_time(text);
    }
    return sampling;
  }

  const VaryingField& field_;
  Gatherer difference_;
  Gatherer instability_;
  std::vector<std::vector<Span>> varying_;
};

}  // namespace

Sifted sift(const VaryingField& field) {
  Sifter sifter(field);
  const auto is_short = [](std::string_view value) { return value.size() <= longest_text; };
  if (field.is_text && std::ranges::all_of(field.values, is_short)) {
    sifter.sift_texts();
  } else {
    sifter.sift_bytes();
  }
  return std::move(sifter).sifted();
}

}  // namespace wireprobe::noise
