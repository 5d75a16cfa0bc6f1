#include "probe/engine/replay.hpp"

#include <algorithm>

#include "probe/engine/late_answers.hpp"
#include "probe/engine/message_end.hpp"
#include "probe/engine/run_command.hpp"
#include "probe/model/regex.hpp"

namespace wireprobe {
namespace {

using namespace std::chrono_literals;
using State = Window::State;

constexpr Duration longest_real_wait = 1s;  // with CaptureMode::skip_only

/// False where the script says that silence is meant, or does not care.
bool wants_answer(const Step& step) {
  const auto& expect = step.expect;
  const bool expects_silence =
      expect && (expect->text == "" || (expect->end == Ending::open && !expect->text && !expect->match));
  return step.compare && !step.until && !expects_silence;
}

/// Whether a step's `until` has matched. It searches a reply once for each size.
class Awaited {
 public:
  Awaited(const std::optional<std::string>& until, Connection& own) : own_(own) {
    if (until) regex_.emplace(*until);
  }

  std::optional<Span> match() {
    if (regex_ && !match_ && std::exchange(searched_, own_.received.size()) != own_.received.size()) {
      if (const auto found = regex_->search(own_.received.bytes())) match_ = found->whole;
    }
    return match_;
  }
  bool is_met() { return !regex_ || own_.end() != Ending::open || match(); }

 private:
  Connection& own_;
  std::optional<Regex> regex_;
  std::optional<std::size_t> searched_;
  std::optional<Span> match_;
};

Client make_client(Lane& lane, const Instance& instance, const Probe& probe) {
  Values values = instance.endpoint().places;
  values.insert(lane.options.secrets.begin(), lane.options.secrets.end());
  return {probe, instance.server(), values,
          [&lane](const Command& command) { return run_command(lane, command); }};
}

class Replay {
 public:
  Replay(Lane& lane, Instance& instance, const Probe& probe, CaptureMode mode)
      : instance_(instance),
        probe_(probe),
        mode_(mode),
        exchange_(lane, instance, probe.settings.idle),
        recorder_(exchange_, instance),
        client_(make_client(lane, instance, probe)) {}

  Replayed run() && {
    instance_.begin_probe();
    for (std::size_t index = 0; index < probe_.steps.size(); ++index) take_step(index);
    if (mode_.reuse) exchange_.leave();
    result_.transcript = std::move(recorder_.transcript);
    return std::move(result_);
  }

 private:
  void take_step(std::size_t index) {
    const Step& step = probe_.steps[index];
    exchange_.begin_step();
    recorder_.begin_step(step);
    Entry own{.step = index, .conn = step.conn};
    if (step.action == Action::wait) {
      exchange_.listen_for(step.wait, mode_.skip_only ? std::optional{longest_real_wait} : std::nullopt);
      recorder_.note_answers();
    } else {
      converse(step, own);
    }
    if (const MaybeDoubt doubt = exchange_.waited_because()) {
      result_.waits.push_back(*doubt);
    } else if (!instance_.has_clock()) {
      ++result_.hurried_steps;
    }
    if (index + 1 == probe_.steps.size() && !own.timeout) listen_on(step, own);
    own.unmet = client_.finish(index, recorder_.heard(step));
    recorder_.record(own);
  }

  Instant deadline_from_now() const { return exchange_.now() + probe_.settings.timeout; }

  /// As any HTTP client does, an `http` step opens a new connection where the server has ended the last.
  bool reconnects(const Step& step, const Connection& connection) const {
    const Ending end = connection.end();
    return (end == Ending::fin || end == Ending::reset || end == Ending::truncated) &&
           instance_.server().transport != Transport::stdio &&
           std::ranges::count(step.parts, Part::Form::host, &Part::form) > 0;
  }

  void converse(const Step& step, Entry& entry) {
    Instant deadline = deadline_from_now();
    const std::size_t index = recorder_.index_of(step.conn);
    if (index == exchange_.connections().size() || reconnects(step, exchange_.connections()[index])) {
      exchange_.connect(index, deadline);
    }
    Connection& own = exchange_.connections()[index];
    if (step.action == Action::send) {
      send(step, index, deadline, entry);
    } else if (step.action == Action::starttls) {
      own.start_tls(instance_.server());
    } else {
      own.act(step.action);
    }
    Awaited awaited{step.until, own};
    const State end =
        entry.timeout ? State::unfinished : exchange_.listen(deadline, [&] { return awaited.is_met(); });
    entry.timeout = end != State::quiet;
    const auto arrival = exchange_.arrival(index);
    const bool streams = own.flooded() || (arrival && arrival->last + probe_.settings.idle > deadline);
    recorder_.note_answers();
    if (end == State::endless && streams && awaited.match()) {
      const bool are_datagrams = instance_.server().transport == Transport::udp;
      recorder_.cut(index,
                    end_of_message(own.received.bytes(), own.reads, awaited.match()->end, are_datagrams));
      entry.timeout = false;
    }
  }

  void send(const Step& step, std::size_t index, Instant& deadline, Entry& entry) {
    Connection& own = exchange_.connections()[index];
    const Bytes& bytes = last_sent_ = client_.bytes_of(entry.step);
    entry.sent =
        sent_if_computed(step, probe_.settings.eol, bytes, instance_.mask(), recorder_.transcript.widths);
    deadline = deadline_from_now();  // A `command` may have taken its time.
    recorder_.note_answers();        // A greeting answers nothing that is yet to be sent.
    recorder_.note_request(index, entry.step, wants_answer(step));
    bool keeps_up = true;
    for (const std::string_view piece : pieces_of(bytes, step)) {
      if (piece.data() != bytes.data()) {
        keeps_up = keeps_up && exchange_.await_reading(own);
        deadline = deadline_from_now();
      }
      entry.timeout = !exchange_.write(own, piece, deadline);
      if (const std::size_t left = own.finish_write(); left > 0) {
        entry.unsent = bytes.size() - (piece.data() + piece.size() - bytes.data()) + left;
        break;
      }
    }
    if (step.then) own.act(*step.then);
  }

  void listen_on(const Step& last, Entry& entry) {
    entry.timeout = !await_owed_answers(exchange_, recorder_, probe_.settings.timeout);
    if (!entry.timeout && last.action == Action::send && wants_answer(last)) {
      await_rest_of_reply(exchange_, recorder_, probe_.settings, recorder_.index_of(last.conn), last_sent_);
    }
  }

  Instance& instance_;
  const Probe& probe_;
  CaptureMode mode_;
  Exchange exchange_;
  Recorder recorder_;
  Client client_;
  Bytes last_sent_;
  Replayed result_;
};

}  // namespace

Replayed replay(Lane& lane, Instance& instance, const Probe& probe, CaptureMode mode) {
  return Replay{lane, instance, probe, mode}.run();
}

}  // namespace wireprobe
