#include "probe/flows/fuzz/moves.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "probe/flows/fuzz/keys.hpp"
#include "probe/flows/fuzz/salt.hpp"
#include "probe/model/ascii.hpp"

namespace wireprobe {
namespace {

constexpr std::size_t most_cuts = 2048;
constexpr std::size_t most_keys = 64;

/// A name, such as a key or a topic, may have to be odd in every step before anything shows.
Move throughout(const Edit& edit, const Bytes& word, Span at, std::size_t first) {
  const auto change = [=](FuzzCase& input) {
    for (const std::size_t step : mutable_steps(input.probe)) {
      const std::size_t found = message_of(input.probe, step).find(word);
      if (step < first || found == Bytes::npos) continue;
      Edit moved = edit;
      moved.span = {edit.span.begin - at.begin + found, edit.span.end - at.begin + found};
      apply_edit(input.probe, step, moved);
    }
  };
  return {edit.name + "-throughout", edit.rank == Rank::telling ? Rank::ordinary : Rank::rare, edit.place,
          change};
}

/// The values that this step is the first to use, and that a later step uses again.
std::vector<Span> recurring_values(const Probe& probe, std::size_t step, const Bytes& message) {
  std::vector<Span> values;
  for (const KeyedMember& field : find_fields(message)) values.push_back(field.value);
  if (values.empty()) values = salted_names(message);
  values.resize(std::min(values.size(), most_keys));
  std::vector<bool> recurs(values.size());
  std::vector<bool> is_old(values.size());
  for (const std::size_t other : mutable_steps(probe)) {
    if (other == step) continue;
    const Bytes text = message_of(probe, other);
    for (std::size_t index = 0; index < values.size(); ++index) {
      if (values[index].size() > 2 && text.find(values[index].of(message)) != Bytes::npos) {
        (other < step ? is_old : recurs)[index] = true;
      }
    }
  }
  std::vector<Span> recurring;
  for (std::size_t index = 0; index < values.size(); ++index) {
    if (recurs[index] && !is_old[index]) recurring.push_back(values[index]);
  }
  return recurring;
}

}  // namespace

Abilities abilities_of(const std::vector<Server>& servers) {
  const auto none_uses = [&](Transport transport) {
    return std::none_of(servers.begin(), servers.end(),
                        [&](const Server& server) { return server.transport == transport; });
  };
  const bool streams = none_uses(Transport::udp);
  return {.connections = streams && none_uses(Transport::stdio), .half_close = streams, .cuts = streams};
}

std::vector<Move> edit_moves(const Probe& probe, std::size_t step, const Dialect& dialect,
                             Abilities abilities) {
  const Bytes message = message_of(probe, step);
  const std::vector<Span> recurring = recurring_values(probe, step, message);
  std::vector<Move> moves;
  for (Edit& edit : edits_for(message, probe.settings.eol, dialect)) {
    if (edit.cut && !abilities.cuts) continue;
    for (const Span value : recurring) {
      if (!edit.cut && value.begin <= edit.span.begin && edit.span.end <= value.end) {
        moves.push_back(throughout(edit, Bytes(value.of(message)), value, step));
      }
    }
    Move& move = moves.emplace_back(Move{edit.name, edit.rank, edit.place});
    move.change = [step, edit = std::move(edit)](FuzzCase& input) { apply_edit(input.probe, step, edit); };
  }
  return moves;
}

std::vector<Move> cut_moves(const Probe& probe, std::size_t step) {
  const Bytes message = message_of(probe, step);
  std::vector<Move> moves;
  const std::size_t limit = std::min({message.size(), message.find("${"), most_cuts});
  for (std::size_t at = 1; at < limit; ++at) {
    const bool is_edge = at == 1 || is_line_end(message[at - 1]) || is_line_end(message[at]) ||
                         message[at - 1] == '\\' || (message[at] & 0xc0) == 0x80;
    moves.push_back({fmt::format("cut-at-{}", at), is_edge ? Rank::telling : Rank::rare, "",
                     [=](FuzzCase& input) { input.probe.steps[step].split = {at}; }});
  }
  if (message.size() > 1 && message.size() <= 256) {
    moves.push_back({"cut-everywhere", Rank::ordinary, "",
                     [=](FuzzCase& input) { input.probe.steps[step].split_each = true; }});
  }
  return moves;
}

std::vector<Move> lookalike_moves(const Probe& probe, std::size_t step) {
  const Bytes message = message_of(probe, step);
  std::vector<KeyedMember> fields = find_fields(message);
  fields.resize(std::min(fields.size(), most_keys));
  std::vector<Move> moves;
  for (const KeyedMember& field : fields) {
    const Bytes key(field.key.of(message));
    const auto add = [&](const Lookalike& lookalike, Rank rank, const Bytes& value) {
      // A key may matter with one value only, so each value is a place of its own.
      moves.push_back({fmt::format("{}-key", lookalike.name), rank, key + '\0' + value.substr(0, 16),
                       [=](FuzzCase& input) {
                         apply_edit(input.probe, step, {.span = field.value, .text = value});
                         const Bytes flipped = message_of(input.probe, step);
                         // A length field before the key may have changed its width.
                         const std::size_t shift =
                             flipped.size() + field.value.size() - message.size() - value.size();
                         const Span at{field.key.begin + shift, field.key.end + shift};
                         apply_edit(input.probe, step, {.span = at, .text = lookalike.key});
                         input.swap = KeySwap{key, lookalike.key};
                       }});
    };
    const std::vector<Lookalike> lookalikes = lookalikes_of(key);
    for (const Lookalike& lookalike : lookalikes) {
      const bool is_telling = &lookalike == &lookalikes.front() || &lookalike == &lookalikes.back();
      add(lookalike, is_telling ? Rank::telling : Rank::ordinary, Bytes(field.value.of(message)));
    }
    if (const auto opposite = opposite_flag(field.value.of(message)))
      add(lookalikes[0], Rank::telling, *opposite);
  }
  return moves;
}

}  // namespace wireprobe
