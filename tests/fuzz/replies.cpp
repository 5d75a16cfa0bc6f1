// Two replies that differ always give a finding.
// The input is one byte of settings, then two replies with "~~" between them.
#include <algorithm>
#include <cstdint>
#include <cstdlib>

#include "diff/compare.hpp"
#include "diff/entries.hpp"
#include "probe/protocol/dissector.hpp"

using namespace wireprobe;

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  if (size == 0) return -1;
  const std::string_view text{reinterpret_cast<const char*>(data) + 1, size - 1};
  const std::size_t cut = text.find("~~");
  if (cut == std::string_view::npos) return -1;
  const Entry left{.conn = "main", .bytes = Bytes{text.substr(0, cut)}};
  const Entry right{.conn = "main", .bytes = Bytes{text.substr(cut + 2)}};

  Probe probe{.name = "p",
              .steps = {{.parts = {{Part::Form::line, (data[0] & 8) != 0 ? "HEAD / HTTP/1.1" : "GET k"}}}}};
  if ((data[0] & 7U) < own_protocols().size()) probe.settings.protocol = own_protocols()[data[0] & 7]->name;
  const bool ignores = (data[0] & 16) != 0;
  if (ignores)
    probe.settings.ignore = {
        {.bytes = R"(id.(\w*))"}, {.preset = Preset::http}, {.preset = Preset::http_error_pages}};

  Recording recording{{"left", "right"}, {probe}, {{{{{{left}}}}, {{{{right}}}}}}};
  const bool has_noise = (data[0] & 32) != 0;
  if (has_noise) {
    recording.captures[0][0].samples.push_back({{right}});
    recording.captures[0][1].samples.push_back({{left}});
  }
  const Comparison comparison = compare(recording);
  if (!ignores && !has_noise && comparison.findings.empty() != (left == right)) std::abort();
  std::vector<const Finding*> all;
  all.reserve(comparison.findings.size());
  for (const Finding& finding : comparison.findings) all.push_back(&finding);
  const CompareOptions options{.accepted = entries_for(recording, {}, comparison, all, {})};
  if (!std::ranges::all_of(compare(recording, options).findings, &Finding::accepted)) std::abort();
  unsteady_spans(recording, 0, 0, 0);
  return 0;
}
