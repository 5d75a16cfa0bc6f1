#include "probe/flows/fuzz/operators/operators.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <memory>

#include "probe/flows/fuzz/cases/request.hpp"
#include "probe/model/ascii.hpp"
#include "probe/protocol/conversation.hpp"
#include "probe/protocol/dissector.hpp"

namespace wireprobe {
namespace {

constexpr std::size_t most_cuts = 2048;

void apply_edit(FuzzCase& input, std::size_t step, const Edit& edit, std::size_t old_size) {
  const Bytes after = edit.result();
  if (!set_request(input.probe, step, after)) return;
  input.swap = edit.swap;
  if (!edit.cut) return;
  const std::size_t cut = after.size() - (old_size - edit.span.end) - edit.text.size() + *edit.cut;
  if (cut < std::min(after.size(), after.find("${"))) input.probe.steps[step].split = {cut};
}

/// The names that this step is the first to use, and that a later step uses again.
std::vector<Region> recurring_names(const Probe& probe, std::size_t step, const Dissection& request) {
  Bytes earlier;
  Bytes later;
  for (const std::size_t other : mutable_steps(probe)) {
    if (other != step) (other < step ? earlier : later) += request_of(probe, other);
  }
  std::vector<Region> names = names_in(request);
  std::erase_if(names, [&](const Region& name) {
    const std::string_view text = name.source->raw(name.span);
    return later.find(text) == Bytes::npos || (text.size() > 2 && earlier.find(text) != Bytes::npos);
  });
  return names;
}

/// A key or a topic may have to be odd in every step before anything shows.
Change throughout(const Edit& edit, const Region& name, std::size_t step) {
  Operator what = edit.what;
  what.family = what.cause();
  what.name += "-throughout";
  what.rank = what.rank == Rank::telling ? Rank::ordinary : Rank::rare;
  const Edit alone{.span = {edit.span.begin - name.span.begin, edit.span.end - name.span.begin},
                   .text = edit.text,
                   .repeat = edit.repeat};
  const auto apply = [=, old = Bytes(name.source->raw(name.span))](FuzzCase& input) {
    rename(input.probe, old, Bytes(old).replace(alone.span.begin, alone.span.size(), alone.whole_text()),
           step);
  };
  return {std::move(what), apply, edit.text, edit.repeat};
}

std::vector<Change> edit_changes(const Probe& probe, std::size_t step, const Repertoire& repertoire) {
  const auto request = std::make_shared<const Dissection>(dissect_step(probe, step));
  const auto edits =
      std::make_shared<const std::vector<Edit>>(edits_of(*request, probe.settings.eol, repertoire));
  const std::vector<Region> recurring = recurring_names(probe, step, *request);
  std::vector<Change> changes;
  changes.reserve(edits->size());
  for (const Edit& edit : *edits) {
    const auto apply = [request, edits, &edit, step](FuzzCase& input) {
      apply_edit(input, step, edit, request->whole().bytes().size());
    };
    changes.push_back({edit.what, apply, edit.text, edit.repeat});
    for (const Region& name : recurring) {
      const bool is_plain = !edit.cut && !edit.make && edit.message != nullptr && edit.source == name.source;
      if (is_plain && name.holds(edit.source, edit.span)) changes.push_back(throughout(edit, name, step));
    }
  }
  return changes;
}

std::vector<Change> cut_changes(const Probe& probe, std::size_t step) {
  const Bytes bytes = request_of(probe, step);
  std::vector<Change> changes;
  for (std::size_t at = 1; at < std::min({bytes.size(), bytes.find("${"), most_cuts}); ++at) {
    const bool is_edge = at == 1 || is_line_end(bytes[at - 1]) || is_line_end(bytes[at]) ||
                         bytes[at - 1] == '\\' || (bytes[at] & 0xc0) == 0x80;
    changes.push_back({{fmt::format("cut-at-{}", at), is_edge ? Rank::telling : Rank::rare},
                       [=](FuzzCase& input) { input.probe.steps[step].split = {at}; }});
  }
  if (bytes.size() > 1 && bytes.size() <= 256) {
    changes.push_back(
        {{"cut-everywhere"}, [=](FuzzCase& input) { input.probe.steps[step].split_each = true; }});
  }
  return changes;
}

}  // namespace

Repertoire repertoire_of(const std::vector<Server>& servers, const std::vector<Probe>& probes) {
  const auto none_uses = [&](Transport transport) {
    return std::ranges::count(servers, transport, &Server::transport) == 0;
  };
  Repertoire repertoire{.connections = none_uses(Transport::udp) && none_uses(Transport::stdio),
                        .streams = none_uses(Transport::udp)};
  for (const Probe& probe : probes) {
    for (const std::size_t step : mutable_steps(probe)) {
      const Dissection request = dissect_step(probe, step);
      for (const Message& message : request.messages) learn_fields(message, repertoire.fields);
    }
  }
  return repertoire;
}

std::vector<Edit> edits_of(const Dissection& request, std::string_view eol, const Repertoire& repertoire) {
  Edits edits{.eol = eol, .reply_protocol = repertoire.reply_protocol};
  add_byte_edits({edits, nullptr, &request.whole()}, request);
  const std::size_t stride = 1 + request.messages.size() / most_messages;
  for (std::size_t index = 0; index < request.messages.size(); index += stride) {
    const EditSite site{edits, &request.messages[index], &request.whole()};
    for (const Registration* protocol : own_protocols()) {
      if (protocol->edits != nullptr) protocol->edits(site);
    }
    add_field_edits(site, repertoire);
  }
  const std::vector<Region> chosen = chosen_parts(request, repertoire.only_in);
  const bool is_confined = !repertoire.only_in.empty();
  const bool has_names = request.whole().bytes().find("${") != Bytes::npos;
  std::erase_if(edits.list, [&](const Edit& edit) {
    const bool may_cut = repertoire.streams && !is_confined && edit.source->parent() == nullptr;
    if (edit.cut ? !may_cut : !edit.make && edit.repeat == 1 && edit.source->raw(edit.span) == edit.text)
      return true;
    if ((is_confined && edit.message == nullptr) || (has_names && cuts_into_a_name(edit))) return true;
    return std::ranges::none_of(chosen,
                                [&](const Region& part) { return part.holds(edit.source, edit.span); });
  });
  return std::move(edits.list);
}

std::vector<Change> changes_of(const Probe& probe, std::size_t step, Approach approach,
                               const Repertoire& repertoire) {
  const bool is_confined = !repertoire.only_in.empty();
  switch (approach) {
    case Approach::sequence: return sequence_changes(probe, step, repertoire);
    case Approach::edit:
      if (is_mutable(probe, step)) return edit_changes(probe, step, repertoire);
      break;
    case Approach::cut:
      if (is_mutable(probe, step) && repertoire.streams && !is_confined) return cut_changes(probe, step);
      break;
    case Approach::wait:
      if (repertoire.waits && !is_confined) return wait_changes(probe, step, repertoire);
      break;
  }
  return {};
}

Probe respelt(Probe probe, const Repertoire& repertoire) {
  const Repertoire unconfined{.reply_protocol = repertoire.reply_protocol};
  for (const std::size_t step : mutable_steps(probe)) {
    const Dissection request = dissect_step(probe, step);
    const std::vector<Edit> edits = edits_of(request, probe.settings.eol, unconfined);
    const auto other = std::ranges::find_if(edits, &Edit::respells);
    if (other != edits.end()) set_request(probe, step, other->result());
  }
  return probe;
}

}  // namespace wireprobe
