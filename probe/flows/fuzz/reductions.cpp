#include "probe/flows/fuzz/reductions.hpp"

#include <algorithm>

#include "probe/flows/fuzz/framing.hpp"
#include "probe/flows/fuzz/json_edits.hpp"
#include "probe/flows/fuzz/keys.hpp"
#include "probe/flows/fuzz/operators.hpp"
#include "probe/flows/fuzz/salt.hpp"
#include "probe/flows/fuzz/shrink.hpp"
#include "probe/model/ascii.hpp"

namespace wireprobe {
namespace {

void remove(std::vector<Edit>& edits, Span span) { edits.push_back({.span = span}); }

/// `pieces` are in order. Each run of them goes with what lies between.
void remove_pieces(std::vector<Edit>& edits, const std::vector<Span>& pieces, std::size_t most) {
  for (const Span range : halving_ranges(pieces.size(), most)) {
    remove(edits, {pieces[range.begin].begin, pieces[range.end - 1].end});
  }
}

void remove_bytes(std::vector<Edit>& edits, Span within, std::size_t most) {
  for (const Span range : halving_ranges(within.size(), most)) {
    remove(edits, {within.begin + range.begin, within.begin + range.end});
  }
}

/// Homes in on the length at which a long run starts to matter.
void shorten_runs(std::vector<Edit>& edits, const Probe& probe, std::size_t step) {
  std::size_t begin = 0;
  for (const Part& part : probe.steps[step].parts) {
    const auto drop = [&](std::size_t units) { remove(edits, {begin, begin + units * part.bytes.size()}); };
    for (std::size_t power = 1; power < part.repeat; power *= 2) {
      drop(power);
      drop(part.repeat - power);
    }
    begin += payload(Step{.parts = {part}}, probe.settings.eol).size();
  }
}

/// A plain word is the script's own or harmless, and cutting into it would only make the probe obscure.
bool cuts_into_plain_string(const Json& json, const Edit& edit) {
  return std::any_of(json.nodes.begin(), json.nodes.end(), [&](const JsonNode& node) {
    if (node.type != JsonType::string || node.span.size() > 20) return false;
    const std::string_view content = json.text.substr(node.span.begin + 1, node.span.size() - 2);
    return node.span.begin < edit.span.begin && edit.span.end < node.span.end &&
           edit.span.size() < content.size() && std::all_of(content.begin(), content.end(), is_alphanumeric);
  });
}

void reduce_array(std::vector<Edit>& edits, std::string_view message) {
  const std::vector<LengthFrame> frames = find_frames(message);
  std::vector<std::string_view> words;
  for (const LengthFrame& frame : frames) {
    words.push_back(frame.content.of(message));
    if (frame.content.size() > 12) remove_bytes(edits, frame.content, 7);
  }
  const Bytes whole = resp_array(words);
  if (whole != message) return;
  for (std::size_t index = 1; index < std::min<std::size_t>(words.size(), 16); ++index) {
    std::vector<std::string_view> fewer = words;
    fewer.erase(fewer.begin() + index);
    edits.push_back({.span = {0, message.size()}, .text = resp_array(fewer)});
  }
}

void reduce_line(std::vector<Edit>& edits, std::string_view message, Span line) {
  std::vector<Span> pieces;
  for (std::size_t at = line.begin; at < line.end; ++at) {
    if (pieces.empty() || is_blank(message[at]) || message[at] == ',' || message[at] == '}') {
      pieces.push_back({at, at});
    }
    ++pieces.back().end;
  }
  remove_pieces(edits, pieces, 16);
  remove_bytes(edits, line, line.size() <= 16 || pieces.size() == 1 ? 31 : 7);
}

std::vector<Edit> reductions_of(const Probe& probe, std::size_t step) {
  const Bytes message = message_of(probe, step);
  std::vector<Edit> edits;
  shorten_runs(edits, probe, step);
  const std::vector<Line> lines = find_lines(message);
  std::vector<Span> whole_lines;
  whole_lines.reserve(lines.size());
  for (const Line& line : lines) whole_lines.push_back(line.whole());
  remove_pieces(edits, whole_lines, 32);

  const std::vector<Json> values = find_json(message);
  for (std::size_t index = 0; index < std::min<std::size_t>(values.size(), 4); ++index) {
    for (Edit& edit : json_reductions(values[index])) {
      if (!cuts_into_plain_string(values[index], edit)) edits.push_back(std::move(edit));
    }
  }
  if (is_resp_array(message)) {
    reduce_array(edits, message);
  } else if (!is_http_request(message) && lines.size() <= 4) {
    for (const Line& line : lines) {
      const auto fills_line = [&](const Json& json) { return json.nodes[0].span == line.text; };
      if (std::none_of(values.begin(), values.end(), fills_line)) reduce_line(edits, message, line.text);
    }
  }
  if (lines.size() <= 32) {
    for (const KeyedMember& field : find_pairs(message)) remove(edits, field.removable);
  }

  const std::vector<Span> names = salted_names(message);
  std::erase_if(edits, [&](const Edit& edit) {
    return edit.span.size() == message.size() + edit.text.size() ||
           std::any_of(names.begin(), names.end(), [&](Span name) {
             const bool overlaps = edit.span.begin < name.end && name.begin < edit.span.end;
             const bool encloses = edit.span.begin < name.begin && name.end <= edit.span.end;
             return overlaps && !encloses;
           });
  });
  return edits;
}

}  // namespace

std::vector<FuzzCase> with_fewer_steps(const FuzzCase& input) {
  const Probe& probe = input.probe;
  const std::size_t first = probe.setup_steps;
  const std::size_t count = probe.steps.size() - first;
  std::vector<FuzzCase> simpler;
  const auto add = [&](const auto& change) {
    FuzzCase candidate = input;
    change(candidate.probe.steps);
    drop_impossible_steps(candidate.probe);
    if (candidate.probe.steps.size() > first && candidate.probe != probe)
      simpler.push_back(std::move(candidate));
  };
  std::vector<Span> ranges = halving_ranges(count, 32);
  if (count > 2) ranges.insert(ranges.begin(), {0, count - 1});
  for (const Span range : ranges) {
    add([&](auto& steps) {
      steps.erase(steps.begin() + first + range.begin, steps.begin() + first + range.end);
    });
  }
  add([&](auto& steps) {
    for (std::size_t index = first; index < steps.size(); ++index) {
      if (steps[index].action != Action::wait) steps[index].conn = "main";
    }
  });
  for (std::size_t index = first; index < probe.steps.size(); ++index) {
    const Step& step = probe.steps[index];
    if (step.then) add([&](auto& steps) { steps[index].then.reset(); });
    if (!step.save.empty()) add([&](auto& steps) { steps[index].save.clear(); });
    if (step.split.size() > 1) {
      for (const std::size_t cut : step.split) add([&](auto& steps) { steps[index].split = {cut}; });
    }
    const Bytes message = step.split_each ? message_of(probe, index) : "";
    for (std::size_t cut = 1; cut < std::min({message.size(), message.find("${"), std::size_t{256}}); ++cut) {
      add([&](auto& steps) {
        steps[index].split_each = false;
        steps[index].split = {cut};
      });
    }
  }
  return simpler;
}

std::vector<FuzzCase> with_fewer_bytes(const FuzzCase& input) {
  constexpr std::size_t most_candidates = 256;
  std::vector<std::pair<std::size_t, Edit>> edits;
  for (const std::size_t step : mutable_steps(input.probe)) {
    for (Edit& edit : reductions_of(input.probe, step)) edits.emplace_back(step, std::move(edit));
  }
  const auto saving = [](const auto& entry) { return entry.second.span.size() - entry.second.text.size(); };
  std::stable_sort(edits.begin(), edits.end(),
                   [&](const auto& left, const auto& right) { return saving(left) > saving(right); });
  edits.resize(std::min(edits.size(), most_candidates));
  std::vector<FuzzCase> simpler;
  for (const auto& [step, edit] : edits) apply_edit(simpler.emplace_back(input).probe, step, edit);
  return simpler;
}

}  // namespace wireprobe
