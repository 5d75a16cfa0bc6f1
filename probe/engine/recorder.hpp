#pragma once

#include <map>

#include "probe/engine/exchange.hpp"
#include "probe/engine/owed_answers.hpp"
#include "probe/engine/steps/client.hpp"

namespace wireprobe {

/// Turns what the connections of an exchange have brought into the entries of a transcript.
class Recorder {
 public:
  Recorder(Exchange& exchange, Instance& instance) : exchange_(exchange), instance_(instance) {}

  /// The index in Exchange::connections() of the one with this name. A new name gets the next.
  std::size_t index_of(const std::string& name);

  void begin_step(const Step& step);
  /// The step is about to write to this connection.
  void note_request(std::size_t connection, std::size_t step, bool wants_answer);
  /// Counts what has come since the last call against what each connection owes.
  void note_answers();
  const OwedAnswers& owed(std::size_t connection) const { return logs_[connection].owed; }
  /// The probe has ended. What a silent connection still brings belongs to its last request.
  void expect_late_answers();
  /// Drops all that a connection has brought beyond `size`, and the time at which it came.
  void cut(std::size_t connection, std::size_t size);

  /// What came on the step's own connection, and on any other that brought something.
  std::vector<Heard> heard(const Step& step);
  /// Ends a step. `own` has what is known of the entry for the step's own connection.
  void record(const Entry& own);

  Transcript transcript;

 private:
  struct Log {
    std::string name;
    Ending recorded_end = Ending::open;
    OwedAnswers owed;
    bool is_overdue = false;       ///< It owed an answer when this step began.
    std::size_t request_step = 0;  ///< The last that wrote to it.
    std::size_t last_entry = 0;
    bool joins_last_entry = false;
    bool was_cut = false;
    std::optional<Instant> timer_event;  ///< When the last thing came in this step, if that was of a timer.
  };

  Entry& entry_for(Log& log, const Entry& own);
  void take_bytes(Connection& connection, const Log& log, Entry& entry);
  void record_exit(const Exit& exit, Entry& entry);

  Exchange& exchange_;
  Instance& instance_;
  std::vector<Log> logs_;  ///< In the order of Exchange::connections().
  std::map<std::string, std::size_t> index_by_name_;
  std::vector<Instant> step_starts_;
  bool tells_timers_ = false;  ///< In this step, a sleeping server can be told from a busy one.
  bool has_ended_ = false;
};

}  // namespace wireprobe
