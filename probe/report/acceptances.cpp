#include "probe/report/report.hpp"

namespace wireprobe {

std::string render_accepted(const Report& /*report*/, std::span<const Finding* const> findings,
                            bool everywhere, TerminalStyle /*style*/) {
  std::string text;
  for (const Finding* finding : findings) {
    const bool is_anywhere = everywhere || is_style(finding->kind);
    text += "accepted " + finding->id +
            (is_anywhere ? " wherever it shows" : " in " + count_of(finding->occurrences.size(), "place")) +
            "\n";
  }
  return text;
}

}  // namespace wireprobe
