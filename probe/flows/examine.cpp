#include "probe/flows/examine.hpp"

#include <malloc.h>

#include <algorithm>

namespace wireprobe {
namespace {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

constexpr Duration confirmation_gap = 1s;  // long enough for a clock that counts seconds to move

/// Adds a sample of these probes from a fresh start of each server that is not in trouble.
void add_samples(Engine& engine, std::span<const Server> servers, const std::vector<std::size_t>& chosen,
                 CaptureMode mode, Recording& recording, std::vector<Clock::time_point>& last_sampled) {
  std::vector<Server> sound;
  std::vector<std::size_t> columns;
  for (std::size_t server = 0; server < servers.size(); ++server) {
    if (std::ranges::count(recording.trouble, servers[server].name, &Trouble::server) > 0) continue;
    sound.push_back(servers[server]);
    columns.push_back(server);
  }
  std::vector<Probe> probes;
  probes.reserve(chosen.size());
  std::vector<Clock::time_point> not_before;
  for (const std::size_t probe : chosen) {
    probes.push_back(recording.probes[probe]);
    not_before.push_back(last_sampled[probe] + confirmation_gap);
  }
  mode.not_before = not_before;

  Captured captured = engine.capture(sound, probes, mode);
  Recording& again = captured.recording;
  for (std::size_t row = 0; row < chosen.size(); ++row) {
    last_sampled[chosen[row]] = captured.finished[row];
    for (std::size_t column = 0; column < columns.size(); ++column) {
      std::ranges::move(again.captures[row][column].samples,
                        std::back_inserter(recording.captures[chosen[row]][columns[column]].samples));
    }
  }
  std::ranges::move(again.trouble, std::back_inserter(recording.trouble));
}

}  // namespace

Examination examine(Engine& engine, std::span<const Server> servers, std::span<const Probe> probes,
                    const ExamineOptions& options) {
  Captured first = engine.capture(servers, probes, options.mode);
  Examination result{.recording = std::move(first.recording), .facts = std::move(first.facts)};
  if (options.stored != nullptr) append_servers(result.recording, *options.stored);

  constexpr std::size_t most_rounds = 12;  // A server in trouble never gives the samples that are asked for.
  for (std::size_t round = 0;; ++round) {
    result.comparison = compare(result.recording, options.compare);
    ::malloc_trim(0);  // The tokens of a huge reply were small blocks, which its next sample cannot use.
    if (!options.confirm || round == most_rounds) return result;
    const std::vector<std::size_t> doubted = probes_to_confirm(result.recording, result.comparison, round);
    if (doubted.empty()) return result;
    for (const bool patient : {false, true}) {
      std::vector<std::size_t> chosen;
      std::ranges::copy_if(doubted, std::back_inserter(chosen), [&](std::size_t probe) {
        // A server can read the clock, so the pace of the steps must not be what differs.
        return patient == (options.mode.patient || first.uneven_pace[probe]);
      });

      if (chosen.empty()) continue;
      add_samples(engine, servers, chosen, {.patient = patient, .startup = options.mode.startup},
                  result.recording, first.finished);
    }
  }
}

std::vector<Trouble> build_servers(Engine& engine, std::vector<Server>& servers) {
  std::vector<Trouble> trouble;
  std::erase_if(servers, [&](const Server& server) {
    const auto failure = engine.build(server.name, server.build, server.folder, server.env);
    if (failure) trouble.push_back(*failure);
    return failure.has_value();
  });
  return trouble;
}

}  // namespace wireprobe
