#include "probe/flows/fuzz/shrinking/reductions.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "probe/flows/fuzz/cases/request.hpp"
#include "probe/flows/fuzz/cases/salt.hpp"
#include "probe/model/ascii.hpp"
#include "probe/protocol/conversation.hpp"
#include "probe/protocol/dissector.hpp"
#include "probe/protocol/reader.hpp"
#include "probe/protocol/rewrite.hpp"
#include "probe/protocol/values.hpp"

namespace wireprobe {
namespace {

constexpr std::size_t most_edits_per_step = 96;
constexpr std::size_t most_fields = 64;
/// Part of a word or a number up to this long is another word or number, and no simpler.
constexpr std::size_t longest_plain_word = 32;

void add_fewer_steps(const FuzzCase& input, std::vector<Reduced>& simpler) {
  const Probe& probe = input.probe;
  const std::size_t first = probe.setup_steps;
  const std::size_t count = probe.steps.size() - first;
  const auto add = [&](const auto& change) {
    FuzzCase candidate = input;
    change(candidate.probe.steps);
    make_writable(candidate.probe);
    if (candidate.probe.steps.size() == first || candidate.probe == probe) return;
    std::string removal = fingerprint(candidate.probe);
    simpler.push_back({std::move(candidate), std::move(removal)});
  };
  std::vector<Span> ranges = halving_ranges(count, 32);
  if (count > 2) ranges.insert(ranges.begin(), {0, count - 1});
  for (const Span range : ranges) {
    add([&](auto& steps) {
      steps.erase(steps.begin() + first + range.begin, steps.begin() + first + range.end);
    });
  }
  add([&](auto& steps) {
    for (Step& step : std::span(steps).subspan(first)) step.conn = step.action == Action::wait ? "" : "main";
  });
  for (std::size_t index = first; index < probe.steps.size(); ++index) {
    const Step& step = probe.steps[index];
    if (step.then) add([&](auto& steps) { steps[index].then.reset(); });
    if (!step.save.empty()) add([&](auto& steps) { steps[index].save.clear(); });
    std::vector<std::size_t> cuts = step.split;
    const Bytes bytes = step.split_each ? request_of(probe, index) : "";
    for (std::size_t cut = 1; cut < std::min({bytes.size(), bytes.find("${"), std::size_t{256}}); ++cut)
      cuts.push_back(cut);
    for (const std::size_t cut : cuts) {
      add([&](auto& steps) {
        steps[index].split_each = false;
        steps[index].split = {cut};
      });
    }
  }
}

/// `pieces` are in order. Each run of them goes with what lies between.
void remove_pieces(const EditSite& site, const std::vector<Span>& pieces) {
  for (const Span range : halving_ranges(pieces.size(), 16))
    site.reduce({pieces[range.begin].begin, pieces[range.end - 1].end});
}

void shorten_text(const EditSite& site, Span text) {
  std::vector<Span> pieces;
  for (std::size_t at = text.begin; at < text.end; ++at) {
    if (pieces.empty() || std::string_view(" ,}/").find(site.bytes()[at]) != Bytes::npos)
      pieces.push_back({at, at});
    ++pieces.back().end;
  }
  if (pieces.size() > 1) remove_pieces(site, pieces);
  for (const Span range : halving_ranges(text.size(), text.size() <= 48 ? 31 : 7))
    site.reduce({text.begin + range.begin, text.begin + range.end});
}

/// Where a field comes round again, as an MQTT topic does with its QoS, a round of fields can go as one.
void remove_rounds(const EditSite& site, const Node& parent) {
  const std::vector<Node>& fields = parent.children;
  for (std::size_t first = 0; first < std::min(fields.size(), most_fields); ++first) {
    const auto key_of = [](const Node& field) { return without_number(field.key); };
    const auto again =
        std::ranges::find(fields.begin() + first + 1, fields.end(), key_of(fields[first]), key_of);
    const bool is_last_round = again == fields.end() && key_of(fields[first]) != fields[first].key;
    const Span round{fields[first].extent.begin, is_last_round           ? fields.back().extent.end
                                                 : again == fields.end() ? 0
                                                                         : again->extent.begin};
    if (round.begin < round.end && fields[first].source == site.source) site.reduce(round);
  }
}

void reduce_fields(const EditSite& any) {
  const auto is_claimed = [&](const Node& node) {
    return std::ranges::any_of(any.edits.claimed,
                               [&](const Region& part) { return part.holds(node.source, node.span); });
  };
  const std::vector<FoundField> fields = all_fields(*any.message);
  for (const FoundField& field : std::span(fields).first(std::min(fields.size(), most_fields))) {
    const Node& node = *field.node;
    const EditSite site = any.in(node.source);
    if (field.parent != nullptr && field.parent->form != Node::Form::parts && !is_claimed(*field.parent) &&
        !(node.is_leaf() && node.meaning)) {
      site.replace("", Rank::ordinary, node.extent, "").make = [field] { return remove_field(field); };
    }
    if (node.form == Node::Form::parts) remove_rounds(site, node);
    // In bytes that nothing explains, no one can tell a shorter request from a broken one.
    const bool is_text = node.form == Node::Form::opaque
                             ? node.raw().ends_with('\n')
                             : node.is_leaf() && node.form != Node::Form::length && !node.meaning;
    if (is_text && !is_claimed(node)) shorten_text(site, value_of(node));
    for (const Gap& gap : node.gaps) {
      if (gap.span.size() > 2 && gap.role != Gap::Role::line_end) shorten_text(site, gap.span);
    }
  }
}

bool is_word_byte(char byte) { return is_alphanumeric(byte) || byte == '.' || byte == '-' || byte == '_'; }

bool cuts_into_a_word(const Edit& edit) {
  const std::string_view bytes = edit.source->bytes();
  const bool is_padding =
      edit.source->raw(edit.span).find_first_not_of('a') == Bytes::npos && bytes.find("aaaa") != Bytes::npos;
  const auto is_inside = [&](std::size_t at) {
    Span word{at, at};
    while (word.begin > 0 && word.size() <= longest_plain_word && is_word_byte(bytes[word.begin - 1]))
      --word.begin;
    while (word.end < bytes.size() && word.size() <= longest_plain_word && is_word_byte(bytes[word.end]))
      ++word.end;
    return word.begin < at && at < word.end && word.size() <= longest_plain_word;
  };
  // Without its salt, a name would meet what other cases left behind.
  const auto loses_salt = [&](Span name) {
    const bool overlaps = edit.span.begin < name.end && name.begin < edit.span.end;
    return overlaps && !edit.make && !(edit.span.begin < name.begin && name.end <= edit.span.end);
  };
  return (!is_padding && (is_inside(edit.span.begin) || is_inside(edit.span.end))) ||
         cuts_into_a_name(edit) || std::ranges::any_of(salted_names(bytes), loses_salt);
}

std::vector<Edit> reductions_of(const Dissection& request, const std::vector<std::string>& only_in) {
  Edits edits;
  const EditSite whole{edits, nullptr, &request.whole()};
  // This homes in on the length at which a long run starts to matter.
  for (const auto& [span, unit] : long_runs(whole.bytes())) {
    const EditSite site{edits, &message_holding(request, {whole.source, span}), whole.source};
    for (std::size_t size = unit; size < span.size(); size *= 2) {
      site.reduce({span.begin, span.begin + size});
      site.reduce({span.begin + size, span.end});
    }
  }
  std::vector<Span> messages;
  messages.reserve(request.messages.size());
  for (const Message& message : request.messages) messages.push_back(message.root.extent);
  if (messages.size() > 1) remove_pieces(whole, messages);
  for (const Message& message :
       std::span(request.messages).first(std::min<std::size_t>(messages.size(), 4))) {
    const EditSite site{edits, &message, whole.source};
    for (const Registration* protocol : own_protocols()) {
      if (protocol->reductions != nullptr) protocol->reductions(site);
    }
    reduce_fields(site);
  }
  const std::vector<Region> chosen = chosen_parts(request, only_in);
  std::erase_if(edits.list, [&](const Edit& edit) {
    return edit.span.size() <= edit.text.size() || cuts_into_a_word(edit) ||
           std::ranges::none_of(chosen,
                                [&](const Region& part) { return part.holds(edit.source, edit.span); });
  });
  std::ranges::stable_sort(edits.list, std::greater(),
                           [](const Edit& edit) { return edit.span.size() - edit.text.size(); });
  edits.list.resize(std::min(edits.list.size(), most_edits_per_step));
  return std::move(edits.list);
}

/// How a dissector reads a request.
struct Reading {
  std::string protocol;                      ///< Empty unless it explains all of the request.
  std::set<std::pair<Bytes, Bytes>> values;  ///< With their keys. Lengths are left out.

  explicit Reading(const Dissection& request) {
    bool is_whole = !request.messages.empty();
    for (const Message& message : request.messages) {
      for (const FoundField& field : all_fields(message)) {
        const Node& node = *field.node;
        is_whole = is_whole && !(node.form == Node::Form::opaque && node.kind == Kind::bytes);
        if (node.is_leaf() && node.form != Node::Form::length)
          values.emplace(without_number(node.key), spelling_key(node));
      }
    }
    if (is_whole) protocol = request.messages[0].protocol;
  }

  /// In binary, what follows a cut-out field may slide into its place and still be read, as something else.
  bool is_kept_by(const Reading& shorter, bool is_binary) const {
    const auto is_new = [&](const auto& value) { return !values.contains(value); };
    if (is_binary && std::ranges::count_if(shorter.values, is_new) > 1) return false;
    return protocol.empty() || protocol == "text" || shorter.protocol == protocol;
  }
};

void add_fewer_bytes(const FuzzCase& input, std::size_t step, const std::vector<std::string>& only_in,
                     std::vector<Reduced>& simpler) {
  const Dissection request = dissect_step(input.probe, step);
  const Reading reading(request);
  const bool is_binary = !looks_like_text(request.whole().bytes());
  for (const Edit& edit : reductions_of(request, only_in)) {
    FuzzCase candidate = input;
    const Bytes bytes = edit.result();
    if (bytes.empty() || bytes.size() >= request.whole().bytes().size() ||
        !set_request(candidate.probe, step, bytes))
      continue;
    if (!reading.is_kept_by(Reading(dissect_step(candidate.probe, step)), is_binary)) continue;
    make_writable(candidate.probe);
    const std::size_t context = std::min<std::size_t>(edit.span.begin, 4);
    const std::string_view removed = edit.source->raw({edit.span.begin - context, edit.span.end});
    simpler.push_back({std::move(candidate), fmt::format("{} {} {}", step, stable_hash(removed), edit.text)});
  }
}

}  // namespace

std::vector<Reduced> simpler_cases(const FuzzCase& input, const std::vector<std::string>& only_in) {
  std::vector<Reduced> simpler;
  add_fewer_steps(input, simpler);
  // Each try of a probe that waits costs as much as a hundred others.

  for (const std::size_t step : mutable_steps(input.probe)) {
    if (!has_step(input.probe, Action::wait)) add_fewer_bytes(input, step, only_in, simpler);
  }
  std::erase_if(simpler, [&](const Reduced& one) {
    const Probe& probe = one.input.probe;
    return (cut_step(input.probe) && !cut_step(probe)) ||
           (!has_step(probe, Action::send) && !has_step(probe, Action::wait));
  });
  return simpler;
}

}  // namespace wireprobe
