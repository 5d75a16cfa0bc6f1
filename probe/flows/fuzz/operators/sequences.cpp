#include <fmt/format.h>

#include <algorithm>

#include "probe/flows/fuzz/cases/request.hpp"
#include "probe/flows/fuzz/operators/operators.hpp"

namespace wireprobe {
namespace {

using enum Rank;
using namespace std::chrono_literals;
using Steps = std::vector<Step>;

/// How far a step is moved or copied.
constexpr std::size_t reach = 8;

std::string unused_connection(const Steps& steps) {
  std::string name = "other";
  const auto is_named = [&](const Step& step) { return step.conn == name; };
  for (int number = 2; std::any_of(steps.begin(), steps.end(), is_named); ++number) {
    name = fmt::format("other{}", number);
  }
  return name;
}

/// The set-up greets or logs in on its own connections only, so a new one has to do the same.
std::size_t open_like(Probe& probe, std::size_t at, const std::string& model, const std::string& name) {
  for (std::size_t index = 0; index < probe.setup_steps; ++index) {
    if (probe.steps[index].conn != model) continue;
    Step copy = probe.steps[index];
    copy.conn = name;
    probe.steps.insert(probe.steps.begin() + at++, std::move(copy));
  }
  return at;
}

/// Ends the step's connection after the step, and sends the rest of its steps over a new one.
void hang_up_after(Probe& probe, std::size_t step, Action how) {
  const std::string old = probe.steps[step].conn;
  const std::string next = unused_connection(probe.steps);
  probe.steps[step].then.reset();
  for (std::size_t later = step + 1; later < probe.steps.size(); ++later) {
    if (probe.steps[later].conn == old) probe.steps[later].conn = next;
  }
  probe.steps.insert(probe.steps.begin() + step + 1, Step{how, old});
  if (step + 2 < probe.steps.size()) open_like(probe, step + 2, old, next);
}

class Sequences {
 public:
  Sequences(const Probe& probe, std::size_t step) : probe_(probe), step_(step) {}

  void add_order() {
    const std::size_t step = step_;
    const std::size_t first = probe_.setup_steps;
    const std::size_t size = probe_.steps.size();
    add("step-dropped", telling, [=](Probe& probe) { probe.steps.erase(probe.steps.begin() + step); });
    add("step-alone", telling,
        [=](Probe& probe) { probe.steps.erase(probe.steps.begin() + first, probe.steps.begin() + step); });
    for (const std::size_t times : {1, 2, 5}) {
      add(times == 1 ? "step-twice" : fmt::format("step-{}-times", times + 1),
          times == 1 ? telling : ordinary, [=](Probe& probe) {
            probe.steps.insert(probe.steps.begin() + step, times, Step(probe.steps[step]));
          });
    }
    if (step + 1 < size) {
      add("steps-swapped", telling,
          [=](Probe& probe) { std::swap(probe.steps[step], probe.steps[step + 1]); });
    }
    for (std::size_t to = std::max(first + reach, step) - reach; to <= std::min(size, step + reach); ++to) {
      if (to == step || to == step + 1) continue;
      add(to < step ? "step-also-earlier" : "step-again-later", telling,
          [=](Probe& probe) { probe.steps.insert(probe.steps.begin() + to, Step(probe.steps[step])); });
    }
    if (step != first || size == first + 1) return;
    add("all-steps-twice", telling, [=](Probe& probe) {
      const Steps again(probe.steps.begin() + first, probe.steps.end());
      probe.steps.insert(probe.steps.end(), again.begin(), again.end());
    });
    add("steps-reversed", ordinary,
        [=](Probe& probe) { std::reverse(probe.steps.begin() + first, probe.steps.end()); });
  }

  void add_pipelines() {
    const std::size_t step = step_;
    const auto joins = [&](std::size_t next) {
      return next < probe_.steps.size() && probe_.steps[next].action == Action::send &&
             probe_.steps[next].conn == probe_.steps[step].conn && probe_.steps[next].repeat == 1;
    };
    const auto pipeline = [step](std::size_t end) {
      return [=](Probe& probe) {
        std::vector<Part>& parts = probe.steps[step].parts;
        for (std::size_t next = step + 1; next < end; ++next) {
          parts.insert(parts.end(), probe.steps[next].parts.begin(), probe.steps[next].parts.end());
        }
        probe.steps.erase(probe.steps.begin() + step + 1, probe.steps.begin() + end);
      };
    };
    if (!joins(step)) return;
    std::size_t end = step + 1;
    while (joins(end)) ++end;
    if (end > step + 1) add("pipelined", telling, pipeline(step + 2)).family = several_in_one_write;
    if (end > step + 2) add("all-pipelined", ordinary, pipeline(end)).family = several_in_one_write;
  }

  void add_connections() {
    const std::size_t step = step_;
    const std::string own = probe_.steps[step].conn;
    const std::string fresh = unused_connection(probe_.steps);
    add("other-connection", telling, [=](Probe& probe) {
      probe.steps[step].conn = fresh;
      open_like(probe, step, own, fresh);
    });
    add("also-other-connection", telling, [=](Probe& probe) {
      probe.steps.insert(probe.steps.begin() + step + 1, Step(probe.steps[step]))->conn = fresh;
      open_like(probe, step + 1, own, fresh);
    });
    const auto other = std::find_if(probe_.steps.begin(), probe_.steps.end(), [&](const Step& candidate) {
      return !candidate.conn.empty() && candidate.conn != own;
    });
    if (other != probe_.steps.end()) {
      add("wrong-connection", telling,
          [step, name = other->conn](Probe& probe) { probe.steps[step].conn = name; });
    }
    if (step + 1 == probe_.steps.size()) return;
    add("reconnected", telling, [=](Probe& probe) { hang_up_after(probe, step, Action::close); });
    add("reset-and-reconnected", ordinary, [=](Probe& probe) { hang_up_after(probe, step, Action::reset); });
  }

  void add_breaks(bool has_connections) {
    const std::size_t step = step_;
    const Bytes message = request_of(probe_, step);
    const auto break_off = [=](std::size_t length, Action how) {
      return [=](Probe& probe) {
        set_request(probe, step, std::string_view(message).substr(0, length));
        if (!has_connections) probe.steps.resize(step + 1);
        hang_up_after(probe, step, how);
      };
    };
    const std::size_t text_end = message.find_last_not_of("\r\n") + 1;
    add("half-close", telling, break_off(message.size(), Action::shutdown));
    add("half-close-at-once", ordinary, [=](Probe& probe) { probe.steps[step].then = Action::shutdown; });
    add("half-close-mid-message", telling, break_off(message.size() / 2, Action::shutdown));
    add("half-close-before-line-end", telling, break_off(text_end, Action::shutdown));
    if (!has_connections) return;
    add("reset-mid-message", ordinary, break_off(message.size() / 2, Action::reset));
    add("close-before-line-end", ordinary, break_off(text_end, Action::close));
  }

  /// Two minutes outlast most timeouts, and six nearly all.
  void add_waits(bool may_cut) {
    const std::size_t step = step_;
    const Step& own = probe_.steps[step];
    const Bytes request =
        may_cut && is_mutable(probe_, step) && !is_computed(own) ? request_of(probe_, step) : "";
    const bool opens_connection =
        own.action == Action::send && &*std::ranges::find(probe_.steps, own.conn, &Step::conn) == &own;
    for (const auto& [wait, rank] : {std::pair<Duration, Rank>{2min, telling}, {6min, rare}}) {
      const Step waiting{.action = Action::wait, .conn = "", .wait = wait};

      add("wait-after-step", rank,
          [=](Probe& probe) { probe.steps.insert(probe.steps.begin() + step + 1, waiting); });
      if (opens_connection) {
        add("wait-before-request", rank, [=, opening = Step{Action::connect, own.conn}](Probe& probe) {
          probe.steps.insert(probe.steps.begin() + step, {opening, waiting});
        });
      }
      if (request.size() < 2 || request.find("${") != Bytes::npos) continue;
      const auto interrupted_at = [=](std::size_t length) {
        return [=](Probe& probe) {
          probe.steps.insert(probe.steps.begin() + step, {Step{.conn = probe.steps[step].conn}, waiting});
          set_request(probe, step, request.substr(0, length));
          set_request(probe, step + 2, request.substr(length));
        };
      };
      add("wait-mid-message", rank, interrupted_at(request.size() / 2)).family = wait_in_a_message;
      add("wait-before-last-byte", rank, interrupted_at(request.size() - 1)).family = wait_in_a_message;
    }
  }

  std::vector<Change> changes;

 private:
  Operator& add(const std::string& name, Rank rank, std::function<void(Probe&)> change) {
    // To repeat one command is not to repeat another.
    const Bytes family = name + (is_mutable(probe_, step_) ? request_of(probe_, step_).substr(0, 64) : "");
    const auto apply = [change = std::move(change)](FuzzCase& input) { change(input.probe); };
    return changes.emplace_back(Change{{name, rank, "", family}, apply}).what;
  }

  const Probe& probe_;
  std::size_t step_;
};

}  // namespace

std::vector<Change> sequence_changes(const Probe& probe, std::size_t step, const Repertoire& repertoire) {
  Sequences sequences(probe, step);
  sequences.add_order();
  if (is_mutable(probe, step) && repertoire.only_in.empty()) {
    sequences.add_pipelines();
    if (repertoire.connections) sequences.add_connections();
    if (repertoire.streams) sequences.add_breaks(repertoire.connections);
  }
  return std::move(sequences.changes);
}

std::vector<Change> wait_changes(const Probe& probe, std::size_t step, const Repertoire& repertoire) {
  Sequences sequences(probe, step);
  sequences.add_waits(repertoire.streams);
  return std::move(sequences.changes);
}

}  // namespace wireprobe
