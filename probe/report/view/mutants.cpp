#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <map>

#include "probe/report/view/document.hpp"

namespace wireprobe {
namespace {

struct Tally {
  std::array<std::size_t, 3> counts{};

  std::size_t of(Fate fate) const { return counts[static_cast<std::size_t>(fate)]; }
  void add(Fate fate) { ++counts[static_cast<std::size_t>(fate)]; }

  /// Of the valid mutants, rounded down so that 100% means all.
  std::string score() const {
    const std::size_t valid = of(Fate::noticed) + of(Fate::survived);
    return valid == 0 ? "none" : fmt::format("{}%", of(Fate::noticed) * 100 / valid);
  }
};

}  // namespace

void describe_mutants(const Report& report, CardRoom room, Document& document) {
  Tally total;
  std::map<std::string, Tally> files;
  std::vector<const Mutant*> survivors;
  for (const Mutant& mutant : report.mutants) {
    total.add(mutant.fate);
    files[mutant.file].add(mutant.fate);
    if (mutant.fate == Fate::survived) survivors.push_back(&mutant);
  }
  document.headline = fmt::format("{}: {} noticed, {} survived, {} invalid; score {}",
                                  count_of(report.mutants.size(), "mutant"), total.of(Fate::noticed),
                                  total.of(Fate::survived), total.of(Fate::invalid), total.score());

  std::ranges::stable_sort(survivors, {},
                           [](const Mutant* mutant) { return std::tie(mutant->file, mutant->line); });
  Card card{
      .topic = Card::Topic::survivors, .title = "survivors", .subtitle = "defects that no probe notices"};
  for (const Mutant* mutant : survivors) {
    card.rows.push_back({fmt::format("{}:{}", one_line(mutant->file), mutant->line),
                         wrap(shorten(one_line(mutant->change), 400), room.frame.width, Tone::data)});
  }
  if (!survivors.empty()) document.cards.push_back(std::move(card));

  document.grid = {.caption = "The score is the share of valid mutants that a probe notices.",
                   .corner = "file",
                   .columns = {"noticed", "survived", "invalid", "score"}};
  for (const auto& [file, tally] : files) {
    const Tone tone = tally.of(Fate::survived) > 0 ? Tone::bad : Tone::good;
    document.grid.rows.push_back({one_line(file),
                                  {{.brief = std::to_string(tally.of(Fate::noticed))},
                                   {.brief = std::to_string(tally.of(Fate::survived)), .tone = tone},
                                   {.brief = std::to_string(tally.of(Fate::invalid))},
                                   {.brief = tally.score()}}});
  }
}

}  // namespace wireprobe
