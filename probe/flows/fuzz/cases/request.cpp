#include "probe/flows/fuzz/cases/request.hpp"

#include <algorithm>
#include <array>

#include "probe/model/ascii.hpp"
#include "probe/protocol/conversation.hpp"
#include "probe/protocol/reader.hpp"
#include "probe/protocol/rewrite.hpp"

namespace wireprobe {
namespace {

constexpr std::size_t largest_request = 256 * 1024;
constexpr std::size_t shortest_run = 48;

std::vector<Part> parts_for(std::string_view bytes, std::string_view eol) {
  const bool is_line = !eol.empty() && bytes.ends_with(eol) && bytes.find(eol) == bytes.size() - eol.size();
  if (is_line) bytes.remove_suffix(eol.size());
  const bool is_binary =
      !is_line && has_control_bytes(bytes) && !looks_like_text(bytes) && bytes.find("${") == Bytes::npos;
  const Part::Form form = is_binary ? Part::Form::hex : Part::Form::send;
  std::vector<Part> parts;
  std::size_t done = 0;
  for (const auto& [span, unit] : long_runs(bytes)) {
    if (span.begin > done) parts.push_back({form, Bytes(Span{done, span.begin}.of(bytes))});
    parts.push_back({form, Bytes(bytes.substr(span.begin, unit)), span.size() / unit});
    done = span.end;
  }
  if (is_line || done < bytes.size() || parts.empty()) {
    parts.push_back({is_line ? Part::Form::line : form, Bytes(bytes.substr(done))});
  }
  return parts;
}

bool is_text(const Part& part) { return part.form < Part::Form::length; }

/// Tries to give a step with computed parts other bytes, by changing just one stretch of its text.
class Refit {
 public:
  Refit(Step& step, std::string_view eol, std::string_view wanted)
      : step_(step), eol_(eol), wanted_(wanted), size_(payload_size(step, eol)) {}

  /// `offset` is where the parts start in the payload.
  bool within(std::vector<Part>& parts, std::size_t offset) {
    for (std::size_t index = 0; index < parts.size();) {
      const std::size_t end = std::find_if_not(parts.begin() + index, parts.end(), is_text) - parts.begin();
      const Span stretch{index, std::max(end, index + 1)};
      const std::size_t after =
          offset + size_of({parts.begin() + stretch.begin, parts.begin() + stretch.end});
      if (end > index && refill(parts, stretch, {offset, after})) return true;
      if (Part& part = parts[index]; part.form == Part::Form::length) {
        const std::size_t content = after - size_of(part.of);
        if (within(part.of, content) || within(part.between, content - size_of(part.between))) return true;
      }
      offset = after;
      index = stretch.end;
    }
    return false;
  }

 private:
  std::size_t size_of(std::vector<Part> parts) const {
    return payload_size({.parts = std::move(parts)}, eol_);
  }

  bool refill(std::vector<Part>& parts, Span stretch, Span bytes) {
    if (size_ - bytes.end > wanted_.size()) return false;
    const std::size_t end = wanted_.size() - (size_ - bytes.end);
    const std::vector<Part> old = parts;
    // The lengths in front of the stretch may have grown or shrunk by a few digits.
    for (const int shift : {0, 1, -1, 2, -2, 3, -3, 4, -4, 6, -6, 8, -8}) {
      const std::size_t begin = bytes.begin + shift;
      if (begin > end) continue;
      const std::vector<Part> text = parts_for(wanted_.substr(begin, end - begin), "");
      parts.insert(parts.erase(parts.begin() + stretch.begin, parts.begin() + stretch.end), text.begin(),
                   text.end());
      if (gives_wanted()) return true;
      parts = old;
    }
    return false;
  }

  bool gives_wanted() const {
    try {
      return payload_size(step_, eol_) == wanted_.size() && payload(step_, eol_) == wanted_;
    } catch (const Error&) {
      return false;  // The length does not fit its field.
    }
  }

  Step& step_;
  std::string_view eol_;
  std::string_view wanted_;
  std::size_t size_;
};

bool counts_a_name(const Step& step) {
  bool found = false;
  for_each_part(step.parts, [&](const Part& part) {
    found = found || (!part.of.empty() && payload({.parts = part.of}, "").find("${") != Bytes::npos);
  });
  return found;
}

void move_cuts(std::vector<std::size_t>& cuts, std::string_view before, std::string_view after) {
  const std::size_t same_start = std::ranges::mismatch(before, after).in1 - before.begin();
  const std::size_t same_end =
      std::mismatch(before.rbegin(), before.rend(), after.rbegin(), after.rend()).first - before.rbegin();
  for (std::size_t& cut : cuts) {
    if (cut > same_start)
      cut = cut + same_end >= before.size() ? cut + after.size() - before.size() : same_start;
  }
  // Offsets count the filled payload, so only those before the first name are sure to lie inside it.
  std::erase_if(cuts,
                [&](std::size_t cut) { return cut == 0 || cut >= std::min(after.size(), after.find("${")); });
  std::ranges::sort(cuts);
  cuts.erase(std::unique(cuts.begin(), cuts.end()), cuts.end());
}

bool is_name(std::string_view word) {
  const auto is_name_byte = [](char byte) {
    return is_alphanumeric(byte) || std::string_view("_-.:/").find(byte) != Bytes::npos;
  };
  return word.size() <= 64 && std::ranges::any_of(word, is_letter) && std::ranges::all_of(word, is_name_byte);
}

bool replace_part(Probe& probe, std::size_t step, const Dissection& request, const Region& part,
                  std::string_view text) {
  return set_request(probe, step, rewrite(message_holding(request, part), *part.source, part.span, text));
}

}  // namespace

bool is_mutable(const Probe& probe, std::size_t step) {
  if (step < probe.setup_steps || probe.steps[step].action != Action::send) return false;
  bool has_command = false;
  for_each_part(probe.steps[step].parts,
                [&](const Part& part) { has_command |= part.form == Part::Form::command; });
  return !has_command && payload_size(probe.steps[step], probe.settings.eol) <= largest_request;
}

std::vector<std::size_t> mutable_steps(const Probe& probe) {
  std::vector<std::size_t> steps;
  for (std::size_t index = probe.setup_steps; index < probe.steps.size(); ++index) {
    if (is_mutable(probe, index)) steps.push_back(index);
  }
  return steps;
}

Bytes request_of(const Probe& probe, std::size_t step) {
  return payload(probe.steps[step], probe.settings.eol);
}

bool set_request(Probe& probe, std::size_t step, std::string_view bytes) {
  Step& changed = probe.steps[step];
  const Bytes before = request_of(probe, step);
  const bool keeps_parts =
      is_computed(changed) && Refit(changed, probe.settings.eol, bytes).within(changed.parts, 0);
  if (!keeps_parts) {
    if (counts_a_name(changed)) return false;
    changed.parts = parts_for(bytes, probe.settings.eol);
    changed.repeat = 1;
  }
  if (!changed.split.empty()) move_cuts(changed.split, before, bytes);
  return true;
}

std::vector<Run> long_runs(std::string_view bytes) {
  constexpr std::size_t longest_unit = 8;
  std::vector<Run> runs;
  for (std::size_t at = 0; at + shortest_run <= bytes.size(); ++at) {
    // A unit with a `$` might be cut out of the middle of a name.
    for (std::size_t unit = 1; unit <= longest_unit && bytes[at + unit - 1] != '$'; ++unit) {
      const std::size_t length =
          std::mismatch(bytes.begin() + at + unit, bytes.end(), bytes.begin() + at).first -
          (bytes.begin() + at);
      if (length < shortest_run) continue;
      runs.push_back({{at, at + length / unit * unit}, unit});
      at = runs.back().span.end - 1;
      break;
    }
  }
  return runs;
}

const Message& message_holding(const Dissection& request, const Region& part) {
  return *std::ranges::find_if(request.messages, [&](const Message& message) {
    return &message == &request.messages.back() ||
           message.root.extent.end > part.source->locate(part.span).begin;
  });
}

bool replace_text(Probe& probe, std::size_t step, std::string_view text, std::string_view other) {
  const Dissection request = dissect_step(probe, step);
  for (const Message& message : request.messages) {
    std::vector<Region> regions = content_of(message);
    regions.push_back({message.root.source, message.root.extent});
    for (const auto& [source, span] : regions) {
      const std::size_t at = source->raw(span).find(text);
      if (at == Bytes::npos) continue;
      return replace_part(probe, step, request, {source, {span.begin + at, span.begin + at + text.size()}},
                          other);
    }
  }
  return false;
}

bool has_control_bytes(std::string_view bytes) {
  return std::ranges::any_of(bytes, [](char byte) { return byte >= 0 && byte < '\t'; });
}

bool cuts_into_a_name(const Edit& edit) {
  const std::string_view bytes = edit.source->bytes();
  return std::ranges::any_of(std::array{edit.span.begin, edit.span.end}, [&](std::size_t at) {
    const std::size_t open = at == 0 ? Bytes::npos : bytes.rfind("${", at - 1);
    return open != Bytes::npos && bytes.find('}', open) != Bytes::npos && bytes.find('}', open) >= at;
  });
}

Span value_of(const Node& leaf) {
  return leaf.form == Node::Form::quoted ? Span{leaf.span.begin + 1, leaf.span.end - 1} : leaf.span;
}

std::vector<Region> names_in(const Dissection& request) {
  std::vector<Region> names;
  for (const Message& message : request.messages) {
    for (const FoundField& field : all_fields(message)) {
      const Node& node = *field.node;
      const bool is_coded = node.meaning && node.meaning->value.value_or(Bytes(node.raw())) != node.raw();
      const bool may_be_chosen = node.role == Node::Role::none || node.role == Node::Role::chosen;
      if (node.is_leaf() && may_be_chosen && !is_coded && is_name(node.source->raw(value_of(node)))) {
        names.push_back({node.source, value_of(node)});
      }
    }
  }
  return names;
}

void rename(Probe& probe, std::string_view name, std::string_view other, std::size_t first) {
  constexpr std::size_t most_uses = 16;
  for (const std::size_t step : mutable_steps(probe)) {
    for (std::size_t use = 0; step >= first && use < most_uses; ++use) {
      if (request_of(probe, step).find(name) == Bytes::npos) break;
      const Dissection request = dissect_step(probe, step);
      const std::vector<Region> names = names_in(request);
      const auto found =
          std::ranges::find(names, name, [](const Region& one) { return one.source->raw(one.span); });
      if (found == names.end() || !replace_part(probe, step, request, *found, other)) break;
    }
  }
}

std::vector<Region> chosen_parts(const Dissection& request, const std::vector<std::string>& patterns) {
  if (patterns.empty()) return {{&request.whole(), request.whole().all()}};
  std::vector<Region> parts;
  for (const std::string& pattern : patterns) {
    for (const FoundField& field : find_fields(request, pattern))
      parts.push_back({field.node->source, field.node->extent});
  }
  return parts;
}

}  // namespace wireprobe
