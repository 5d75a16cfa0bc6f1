#include "probe/engine/recorder.hpp"

namespace wireprobe {
namespace {

using namespace std::chrono_literals;

/// Entry::after is kept in whole seconds, so that a steady server gives the same capture each time.
constexpr Duration least_timer = 500ms;

}  // namespace

std::size_t Recorder::index_of(const std::string& name) {
  const auto [found, is_new] = index_by_name_.try_emplace(name, logs_.size());
  if (is_new) logs_.push_back({name});
  return found->second;
}

void Recorder::begin_step(const Step& step) {
  step_starts_.push_back(exchange_.now());
  tells_timers_ = step.action == Action::wait || !instance_.is_out_of_sight();
}

void Recorder::note_request(std::size_t connection, std::size_t step, bool wants_answer) {
  Log& log = logs_[connection];
  log.request_step = step;
  wants_answer ? log.owed.note_request(exchange_.now()) : log.owed.forget();
}

void Recorder::note_answers() {
  for (const auto& [index, arrival] : exchange_.take_arrivals()) {
    Log& log = logs_[index];
    const bool after_sleep = arrival.slept_before_first > Nanos{};
    const bool is_timed = tells_timers_ && arrival.slept_before_last >= least_timer;
    if (is_timed || (log.is_overdue && after_sleep)) log.timer_event = arrival.last;
    log.owed.note_answer(arrival.first, after_sleep);
  }
}

void Recorder::expect_late_answers() {
  const std::size_t step = step_starts_.size() - 1;
  for (std::size_t index = 0; index < logs_.size(); ++index) {
    Log& log = logs_[index];
    log.joins_last_entry = log.owed.count() > 0 && log.request_step != step &&
                           exchange_.connections()[index].reads.empty() &&
                           transcript.entries[log.last_entry].bytes.empty();
  }
}

void Recorder::cut(std::size_t connection, std::size_t size) {
  Connection& cut_short = exchange_.connections()[connection];
  cut_short.received.bytes().resize(size);
  std::size_t kept = 0;
  for (std::size_t& length : cut_short.reads) kept += length = std::min(length, size - kept);
  while (!cut_short.reads.empty() && cut_short.reads.back() == 0) cut_short.reads.pop_back();
  logs_[connection].was_cut = true;
  logs_[connection].timer_event.reset();
}

std::vector<Heard> Recorder::heard(const Step& step) {
  std::vector<Heard> all;
  for (std::size_t index = 0; index < logs_.size(); ++index) {
    Connection& connection = exchange_.connections()[index];
    if (connection.reads.empty() && logs_[index].name != step.conn) continue;
    all.push_back({logs_[index].name, connection.received.bytes(), connection.reads, connection.end()});
  }
  return all;
}

Entry& Recorder::entry_for(Log& log, const Entry& own) {
  std::vector<Entry>& entries = transcript.entries;
  if (!log.joins_last_entry || log.name == own.conn) {
    log.last_entry = entries.size();
    entries.push_back(log.name == own.conn ? own : Entry{.step = own.step, .conn = log.name});
  }
  return entries[log.last_entry];
}

void Recorder::record(const Entry& own) {
  std::vector<Entry>& entries = transcript.entries;
  const std::size_t first = entries.size();
  std::size_t main_entry = first;
  for (std::size_t index = 0; index < logs_.size(); ++index) {
    Connection& connection = exchange_.connections()[index];
    Log& log = logs_[index];
    const bool is_own = log.name == own.conn;
    if (!is_own && connection.reads.empty() && connection.end() == log.recorded_end) continue;
    if (is_own) main_entry = entries.size();
    Entry& entry = entry_for(log, own);
    entry.end = log.recorded_end = connection.end();
    entry.clock = instance_.wall_time();
    if (const auto came = std::exchange(log.timer_event, std::nullopt)) {
      entry.after = std::chrono::round<std::chrono::seconds>(*came - step_starts_[entry.step]);
    }
    take_bytes(connection, log, entry);
    log.is_overdue = log.owed.count() > 0;
  }
  const auto exit = instance_.ending();
  if (!exit || std::exchange(has_ended_, true)) return;
  if (entries.size() == first) {
    const Log log = logs_.empty() ? Log{"main"} : logs_.front();
    entries.push_back({.step = own.step, .conn = log.name, .end = log.recorded_end});
  }
  record_exit(*exit, entries[main_entry]);
}

void Recorder::take_bytes(Connection& connection, const Log& log, Entry& entry) {
  Bytes bytes = std::exchange(connection.received.bytes(), {});
  const std::vector<std::size_t> reads = std::exchange(connection.reads, {});
  entry.remarks = std::exchange(connection.remarks, {});
  entry.alert = std::exchange(connection.alert, {});
  Widths& widths = transcript.widths;
  if (connection.flooded() && !bytes.empty() && !log.was_cut) {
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

void Recorder::record_exit(const Exit& exit, Entry& entry) {
  const bool is_stdio = instance_.server().transport == Transport::stdio;
  const bool failed_unread =
      is_stdio && !exit.succeeded() && (logs_.empty() || exchange_.connections()[0].is_unread());
  if (failed_unread || (is_stdio && exit.never_ran())) {
    throw instance_.failure("did not start: it ended with " + exit.text() + " before it read anything");
  }
  if (is_stdio && exit.signal == 0) {
    entry.status = exit.status;
  } else {
    entry.died = exit.text();
  }
}

}  // namespace wireprobe
