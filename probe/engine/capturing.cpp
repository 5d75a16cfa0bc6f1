#include "probe/engine/capturing.hpp"

#include <algorithm>

#include "probe/engine/compressed_secrets.hpp"
#include "probe/engine/crew.hpp"
#include "probe/engine/interrupt.hpp"
#include "probe/engine/leftovers.hpp"
#include "probe/engine/replay.hpp"
#include "probe/engine/shared_files.hpp"
#include "probe/model/parallel.hpp"

namespace wireprobe {
namespace {

constexpr std::size_t waiting_lanes_per_core = 32;
constexpr std::chrono::seconds longest_real_delay{1};
constexpr std::size_t descriptors_per_lane = 64;
constexpr std::size_t memory_until_measured = std::size_t{512} << 20;

/// Consecutive probes that one lane takes through each server, on one start if servers are reused.
using Batch = Span;

/// Batches depend on the number of probes alone, so that reused servers give the same captures on any
/// machine.
std::size_t reuse_batch_count(std::size_t probes) {
  return probes < 50 ? 1 : probes < 400 ? 2 : std::max<std::size_t>(probes / 1000 * 2, 4);
}

std::size_t most_lanes(const EngineOptions& options, std::span<const Server> servers) {
  const bool shared = std::ranges::any_of(servers, [](const Server& one) { return one.address.has_value(); });
  if (shared || options.port) return 1;
  const std::size_t wanted = options.jobs > 0 ? options.jobs : waiting_lanes_per_core * usable_cores();
  return std::clamp<std::size_t>(descriptor_limit() / descriptors_per_lane, 1, wanted);
}

void run_one_at_a_time(LanePool& pool, const EngineOptions& options, const std::string& cause) {
  if (!pool.one_at_a_time.exchange(true) && options.on_notice) {
    options.on_notice("servers run one at a time, because " + cause);
  }
}

/// A server that is up, and its place among those that are.
struct Started {
  Capacity::Place place;
  std::unique_ptr<Instance> instance;
};

class Capturing {
 public:
  Capturing(LanePool& pool, const EngineOptions& options, std::span<const Server> servers,
            std::span<Habits* const> habits, std::span<const Probe> probes, CaptureMode mode)
      : pool_(pool),
        options_(options),
        servers_(servers),
        habits_(habits),
        probes_(probes),
        mode_(mode),
        lanes_(most_lanes(options, servers)),
        // Starting a server leaves gaps that one more lane fills.
        crew_(pool, usable_cores() + (mode.reuse ? 0 : 1), lanes_),
        trouble_(servers.size()),
        hurried_(probes.size(), std::vector<std::size_t>(servers.size())) {
    // A program on stdio serves one probe, so batches would only leave processors idle.
    mode_.reuse = mode.reuse && !std::ranges::all_of(servers, [](const Server& server) {
                    return server.transport == Transport::stdio;
                  });
    for (const Server& server : servers) result_.recording.servers.push_back(server.name);
    result_.recording.probes.assign(probes.begin(), probes.end());
    result_.recording.captures.assign(probes.size(), std::vector<Capture>(servers.size()));
    result_.facts.resize(servers.size());
    result_.finished.resize(probes.size());
  }

  Captured run() && {
    deal();
    crew_.run();
    check_interrupt();
    for (std::size_t server = 0; server < servers_.size(); ++server) {
      if (!trouble_[server]) continue;
      result_.recording.trouble.push_back({servers_[server].name, *trouble_[server]});
      // How far it got depends on the order of the lanes, and it may have answered for another.
      for (auto& captures : result_.recording.captures) captures[server] = {};
    }
    for (const auto& hurried : hurried_) result_.uneven_pace.push_back(is_uneven(hurried));
    return std::move(result_);
  }

 private:
  void deal() {
    const std::size_t probes = probes_.size();
    const std::size_t count = mode_.reuse ? std::min(probes, reuse_batch_count(probes)) : probes;
    for (std::size_t index = 0; index < count; ++index) {
      const Batch batch{probes * index / count, probes * (index + 1) / count};
      crew_.add([this, batch](Lane& lane) { take_batch(lane, batch); });
    }
  }

  void take_batch(Lane& lane, Batch batch) {
    lane.renew_ports();
    for (std::size_t server = 0; server < servers_.size(); ++server) {
      try {
        take_server(lane, batch, server);
      } catch (const std::runtime_error& error) {
        report_trouble(server, error.what());
        lane.renew_ports();
      }
    }
  }

  void take_server(Lane& lane, Batch batch, std::size_t server) {
    std::optional<Started> started;
    for (std::size_t probe = batch.begin; probe < batch.end && !is_in_trouble(server); ++probe) {
      Replayed replayed = take_probe(lane, probe, server, started);
      Instance& instance = *started->instance;
      replayed.transcript.reused =
          servers_[server].address || (mode_.reuse && servers_[server].transport != Transport::stdio);
      if (!options_.secrets.empty()) mask_compressed_secrets(probes_[probe], replayed.transcript, secrets_);
      const bool hung = std::ranges::any_of(replayed.transcript.entries, &Entry::timeout);
      keep(probe, server, std::move(replayed), instance);
      if (habits_[server]->memory == 0) habits_[server]->memory = 1 + memory_below(instance.keeper());
      if (hung || probe + 1 == batch.end || !instance.is_serving()) {
        instance.stop();
        started.reset();
      }
    }
  }

  Replayed take_probe(Lane& lane, std::size_t probe, std::size_t server, std::optional<Started>& started) {
    while (true) {
      if (!started) started = start(lane, probe, server);
      try {
        return replay(lane, *started->instance, probes_[probe], mode_);
      } catch (const Untraceable& why) {
        habits_[server]->leave_untouched(why.doubt);
        started->instance->stop();
        started.reset();
      }
    }
  }

  NotBefore not_before(std::size_t probe) const {
    if (mode_.not_before.empty()) return {};
    return {mode_.not_before[probe], std::min(mode_.not_before[probe], began_ + longest_real_delay)};
  }

  /// A server that fails beside others gets a second try alone: it may need a port that is not ours to
  /// choose.
  Started start(Lane& lane, std::size_t probe, std::size_t server) {
    const auto start_in = [&](Capacity::Place place) {
      return Started{std::move(place),
                     Instance::start(lane, servers_[server], *habits_[server], mode_, not_before(probe))};
    };
    crew_.wake(lane);
    const std::size_t memory = habits_[server]->memory;
    Capacity::Place place = pool_.capacity.enter(memory > 0 ? memory : memory_until_measured);
    if (!pool_.one_at_a_time) {
      const Instant deadline = Clock::now() + mode_.startup.value_or(options_.startup);
      try {
        return start_in(std::move(place));
      } catch (const Error&) {
        if (lanes_ == 1 || Clock::now() >= deadline) throw;
      }
    }
    place = nullptr;
    Started alone = start_in(pool_.capacity.enter_alone());
    run_one_at_a_time(pool_, options_,
                      servers_[server].name +
                          " starts only when no other is up. If it needs a second port, give it $PORT2");
    return alone;
  }

  void keep(std::size_t probe, std::size_t server, Replayed replayed, const Instance& instance) {
    const std::lock_guard lock{mutex_};
    std::vector<Transcript>& samples = result_.recording.captures[probe][server].samples;
    ServerFacts& facts = result_.facts[server];
    ++done_;
    facts.steps += probes_[probe].steps.size();
    for (const Doubt& doubt : replayed.waits) {
      ++facts.waits[doubt.reason];
      if (!doubt.cure.empty()) facts.cures[doubt.reason] = doubt.cure;
    }
    if (facts.program.empty()) facts.program = instance.program();
    samples.push_back(std::move(replayed.transcript));
    result_.finished[probe] = std::max(result_.finished[probe], Clock::now() + instance.head_start());
    hurried_[probe][server] = replayed.hurried_steps;
    if (options_.on_notice && !instance.machine_limit().empty()) {
      options_.on_notice(instance.machine_limit());
    }
    if (options_.on_progress) options_.on_progress(done_, probes_.size() * servers_.size());
  }

  bool is_in_trouble(std::size_t server) {
    const std::lock_guard lock{mutex_};
    return trouble_[server].has_value();
  }

  void report_trouble(std::size_t server, const std::string& message) {
    const std::lock_guard lock{mutex_};
    if (trouble_[server]) return;
    trouble_[server] = message;
    if (options_.on_trouble) options_.on_trouble({servers_[server].name, message});
  }

  bool is_uneven(const std::vector<std::size_t>& hurried) const {
    std::optional<std::size_t> common;
    for (std::size_t server = 0; server < hurried.size(); ++server) {
      if (trouble_[server]) continue;
      if (common && *common != hurried[server]) return true;
      common = hurried[server];
    }
    return false;
  }

  LanePool& pool_;
  const EngineOptions& options_;
  Mask secrets_{{}, options_.secrets};
  std::span<const Server> servers_;
  std::span<Habits* const> habits_;
  std::span<const Probe> probes_;
  CaptureMode mode_;
  Instant began_ = Clock::now();
  std::size_t lanes_;
  Crew crew_;
  std::mutex mutex_;  ///< For all below, and for the callbacks.
  std::vector<std::optional<std::string>> trouble_;
  std::vector<std::vector<std::size_t>> hurried_;  ///< [probe][server]
  std::size_t done_ = 0;
  Captured result_;
};

}  // namespace

Captured capture_on_lanes(LanePool& pool, const EngineOptions& options, std::span<const Server> servers,
                          std::span<Habits* const> habits, std::span<const Probe> probes, CaptureMode mode) {
  const auto capture = [&] { return Capturing{pool, options, servers, habits, probes, mode}.run(); };
  if (pool.one_at_a_time || probes.size() < 2 || most_lanes(options, servers) == 1) return capture();
  const SharedFiles files{servers};
  Captured captured = capture();
  const auto written = files.written();
  if (!written) return captured;
  run_one_at_a_time(pool, options, "one of them writes " + *written + ". Keep such files in $DIR");
  return capture();
}

}  // namespace wireprobe
