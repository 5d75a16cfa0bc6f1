#include "probe/engine/replay.hpp"

#include <algorithm>
#include <map>

#include "probe/engine/exchange.hpp"
#include "probe/engine/run_command.hpp"
#include "probe/engine/steps/client.hpp"

namespace wireprobe {
namespace {

using namespace std::chrono_literals;

constexpr Duration step_overhead = 20ms;  // what a patient step may take beyond its window

/// The longest that a patient run can listen in this step to a server that says nothing more.
Duration longest_listening(const Step& step, const Settings& settings) {
  if (step.action == Action::wait) return step.wait + step_overhead;
  return settings.idle + step_overhead + (step.until ? settings.timeout : 0ms);
}

Client make_client(Lane& lane, const Instance& instance, const Probe& probe) {
  Values values = instance.endpoint().places;
  values.insert(lane.options.secrets.begin(), lane.options.secrets.end());
  return {probe, instance.server(), std::move(values),
          [&lane](const Command& command) { return run_command(lane, command); }};
}

class Replay {
 public:
  Replay(Lane& lane, Instance& instance, const Probe& probe, CaptureMode mode)
      : instance_(instance),
        probe_(probe),
        mode_(mode),
        exchange_(lane, instance, probe.settings.idle, mode.patient),
        client_(make_client(lane, instance, probe)) {
    for (const Step& step : probe.steps) later_ += longest_listening(step, probe.settings);
  }

  Replayed run() && {
    for (std::size_t index = 0; index < probe_.steps.size(); ++index) take_step(index);
    if (mode_.reuse) exchange_.leave();
    return std::move(result_);
  }

 private:
  struct Named {
    std::string name;
    Ending recorded_end = Ending::open;
  };

  void take_step(std::size_t index) {
    const Step& step = probe_.steps[index];
    later_ -= longest_listening(step, probe_.settings);
    Entry own{.step = index, .conn = step.conn};
    if (step.action == Action::wait) {
      exchange_.listen_for(step.wait);
    } else {
      Listening listening{.until = step.until, .deadline = deadline_from_now(), .later = later_};
      listening.own = &connection(step.conn, listening.deadline);
      perform(step, listening, own);
      const StepEnd end = own.timeout ? StepEnd{.timeout = true} : exchange_.listen(listening);
      own.timeout = end.timeout;
      if (end.waited_because) result_.waits.push_back(*end.waited_because);
    }
    own.unmet = client_.finish(index, heard(step));
    record(own);
  }

  Instant deadline_from_now() const { return Clock::now() + probe_.settings.timeout; }

  Connection& connection(const std::string& name, Instant deadline) {
    const auto [found, is_new] = index_by_name_.try_emplace(name, names_.size());
    if (!is_new) return exchange_.connections()[found->second];
    names_.push_back({name});
    return exchange_.connect(deadline);
  }

  void perform(const Step& step, Listening& listening, Entry& entry) {
    Connection& own = *listening.own;
    if (step.action == Action::connect) return;
    if (step.action == Action::starttls) return own.start_tls(instance_.server());
    if (step.action != Action::send) return own.act(step.action);
    const Bytes bytes = client_.bytes_of(entry.step);
    entry.sent =
        sent_if_computed(step, probe_.settings.eol, bytes, instance_.mask(), result_.transcript.widths);
    listening.deadline = deadline_from_now();  // A `command` may have taken its time.
    bool keeps_up = true;
    for (const std::string_view piece : pieces_of(bytes, step)) {
      if (piece.data() != bytes.data()) {
        keeps_up = keeps_up && exchange_.await_reading(own);
        listening.deadline = deadline_from_now();
      }
      entry.timeout = !exchange_.write(own, piece, listening.deadline);
      if (const std::size_t left = own.finish_write(); left > 0) {
        entry.unsent = bytes.size() - (piece.data() + piece.size() - bytes.data()) + left;
        break;
      }
    }
    if (step.then) own.act(*step.then);
  }

  /// What came on the step's own connection, and on any other that brought something.
  std::vector<Heard> heard(const Step& step) {
    std::vector<Heard> all;
    for (std::size_t index = 0; index < names_.size(); ++index) {
      const Connection& connection = exchange_.connections()[index];
      if (names_[index].name != step.conn && connection.reads.empty()) continue;
      all.push_back({names_[index].name, connection.received, connection.reads, connection.end()});
    }
    return all;
  }

  void record(const Entry& own) {
    std::vector<Entry>& entries = result_.transcript.entries;
    const std::size_t first = entries.size();
    std::size_t main_entry = first;
    for (std::size_t index = 0; index < names_.size(); ++index) {
      Connection& connection = exchange_.connections()[index];
      Named& named = names_[index];
      const bool is_own = named.name == own.conn;
      if (!is_own && connection.reads.empty() && connection.end() == named.recorded_end) continue;
      if (is_own) main_entry = entries.size();
      Entry& entry = entries.emplace_back(is_own ? own : Entry{.step = own.step, .conn = named.name});
      entry.end = named.recorded_end = connection.end();
      take_bytes(connection, entry);
    }
    const auto exit = instance_.ending();
    if (!exit || std::exchange(has_ended_, true)) return;
    if (entries.size() == first) {
      const Named named = names_.empty() ? Named{"main"} : names_.front();
      entries.push_back({.step = own.step, .conn = named.name, .end = named.recorded_end});
    }
    record_exit(*exit, entries[main_entry]);
  }

  void take_bytes(Connection& connection, Entry& entry) {
    Bytes bytes = std::exchange(connection.received, {});
    const std::vector<std::size_t> reads = std::exchange(connection.reads, {});
    entry.remarks = std::exchange(connection.remarks, {});
    entry.alert = std::exchange(connection.alert, {});
    Widths& widths = result_.transcript.widths;
    if (connection.flooded() && !bytes.empty()) {
      // Cut after masking, so as not to keep half a secret.
      entry.bytes = instance_.mask().apply(std::move(bytes), widths).substr(0, start_of_flood / 2);
      entry.timeout = true;
    } else if (instance_.server().transport == Transport::udp) {
      std::size_t offset = 0;
      for (const std::size_t length : reads) {
        const Bytes datagram = instance_.mask().apply(bytes.substr(offset, length), widths);
        entry.bytes += datagram;
        entry.datagrams.push_back(datagram.size());
        offset += length;
      }
    } else {
      entry.bytes = instance_.mask().apply(std::move(bytes), widths);
    }
    if (entry.end == Ending::refused && instance_.server().address) {
      if (&connection == &exchange_.connections().front()) throw Error("nothing listens at its address");
    }
  }

  void record_exit(const Exit& exit, Entry& entry) {
    const bool is_stdio = instance_.server().transport == Transport::stdio;
    const bool failed_unread =
        is_stdio && !exit.succeeded() && (names_.empty() || exchange_.connections()[0].is_unread());
    if (failed_unread || (is_stdio && exit.never_ran())) {
      throw instance_.failure("did not start: it ended with " + exit.text() + " before it read anything");
    }
    if (is_stdio && exit.signal == 0) {
      entry.status = exit.status;
    } else {
      entry.died = exit.text();
    }
  }

  Instance& instance_;
  const Probe& probe_;
  CaptureMode mode_;
  Exchange exchange_;
  Client client_;
  std::vector<Named> names_;  ///< In the order of Exchange::connections().
  std::map<std::string, std::size_t> index_by_name_;
  Duration later_{};
  bool has_ended_ = false;
  Replayed result_;
};

}  // namespace

Replayed replay(Lane& lane, Instance& instance, const Probe& probe, CaptureMode mode) {
  return Replay{lane, instance, probe, mode}.run();
}

}  // namespace wireprobe
