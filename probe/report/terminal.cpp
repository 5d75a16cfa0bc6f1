#include "probe/report/report.hpp"
#include "probe/report/screen.hpp"

namespace wireprobe {
namespace {

/// The longest labels that the report will have, but for the servers' own names.
std::vector<std::string> label_words(const Report& report) {
  std::vector<std::string> words = report.recording.servers;
  if (!report.reference.empty()) words.emplace_back("(reference)");
  if (report.job == Report::Job::roundtrip) words.insert(words.end(), {"from", "from"});
  if (report.job != Report::Job::mutate) return words;
  std::string longest;
  for (const Mutant& mutant : report.mutants) {
    if (mutant.file.size() > longest.size()) longest = mutant.file;
  }
  return {longest + ":123"};
}

}  // namespace

std::string render_terminal(const Report& report, TerminalStyle style) {
  Screen screen{style, label_width_for(label_words(report), style.width)};
  const Document document = describe(report, {.frame = {.width = screen.row_width(), .rows = 4}});
  const int status = exit_status(report);
  const Tone tone = status == 2 ? Tone::bad : status == 0 ? Tone::good : Tone::plain;
  screen.heading(document.headline, {}, tone);
  for (const Card& card : document.cards) {
    if (card.topic == Card::Topic::waits) continue;
    screen.blank_line();
    if (card.topic == Card::Topic::accepted) {
      screen.heading(card.title, card.subtitle, Tone::faint);
      screen.row(card.extras.back());
    } else {
      screen.card(card);
    }
  }
  if (!document.grid.rows.empty()) {
    screen.blank_line();
    screen.grid(document.grid);
  }
  if (!report.waits.empty()) {
    screen.blank_line();
    screen.card(document.cards.back());
  }
  if (status == 2 && !document.grid.rows.empty()) {  // By now the headline may have scrolled away.
    screen.blank_line();
    screen.heading(document.headline, {}, tone);
  }
  return screen.take();
}

}  // namespace wireprobe
