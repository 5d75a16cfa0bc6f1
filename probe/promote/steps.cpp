#include "probe/promote/steps.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <span>
#include <utility>

#include "probe/promote/locate.hpp"
#include "probe/report/view/finding_view.hpp"
#include "probe/report/view/wording.hpp"

namespace wireprobe {
namespace {

using namespace std::chrono_literals;
using Expressions = Code::Expressions;

const Part* part_in(const Step& step, Part::Form form) {
  const Part* found = nullptr;
  for_each_part(step.parts, [&](const Part& part) { found = part.form == form ? &part : found; });
  return found;
}

const Part* cookies_in(const Step& step) { return part_in(step, Part::Form::cookies); }

class StepWriter {
 public:
  StepWriter(const Recording& recording, const Assertion& assertion, Code& code)
      : recording_(recording),
        assertion_(assertion),
        probe_(recording.probes[assertion.place.probe]),
        server_(code.options.like),
        code_(code) {}

  std::string write() && {
    code_.add(code_.syntax.statement, "start(server)");
    auto claim = assertion_.claims.begin();
    for (std::size_t index = 0; claim != assertion_.claims.end(); ++index) {
      if (index > 0) code_.lines.emplace_back();
      act(index);
      await(plan_waits(recording_, assertion_, index));
      for (; claim != assertion_.claims.end() && claim->step == index; ++claim) {
        for (const Condition& condition : claim->conditions)
          write_condition(variable(claim->conn), condition);
      }
      keep_cookies(index);
      save_from(index);
    }
    if (const auto& repetition = assertion_.repetition) {
      const std::string answer =
          code_.reading(variable(assertion_.place.conn), repetition->reading.then("merged"));
      code_.add(code_.syntax.assignment, "answers", code_.call("answers", "plus", {answer}));
    }
    // Go and C++ complain of a variable that is never used.
    for (const Opened& opened : connections_) {
      if (!opened.is_used)
        code_.lines[opened.line] = fmt::format(fmt::runtime(code_.syntax.statement), connect_call());
    }
    code_.add(code_.syntax.with_server, indented(code_.take(), code_.syntax.indent));
    if (assertion_.repetition) repeat(code_.take());
    return code_.take();
  }

 private:
  struct Opened {
    std::string conn;
    std::string variable;
    std::size_t line = 0;
    bool is_used = false;
  };

  std::string connect_call() {
    return code_.call(
        "server",
        fmt::format("connect_{}", server_.transport == Transport::tls ? "tcp" : name_of(server_.transport)));
  }

  /// The prefix keeps a connection's name clear of every language's keywords.
  void open(const std::string& conn) {
    const std::vector<std::string> words = identifier_words(conn == "main" ? "client" : "conn " + conn);
    std::string name = code_.syntax.has_camel_case ? camel_case(words, false) : join(words, "_");
    while (std::ranges::count(connections_, name, &Opened::variable) > 0)
      name += std::to_string(connections_.size() + 1);
    connections_.insert(connections_.begin(), {conn, name, code_.lines.size()});
    code_.add(code_.syntax.connection, name, connect_call());
    if (server_.transport == Transport::tls) start_tls(conn);
  }

  bool is_open(const std::string& conn) const {
    return std::ranges::count(connections_, conn, &Opened::conn) > 0;
  }

  std::string variable(const std::string& conn) {
    Opened& opened = *std::ranges::find(connections_, conn, &Opened::conn);
    opened.is_used = true;
    return opened.variable;
  }

  const Transcript& transcript() const {
    return recording_.captures[assertion_.place.probe][assertion_.passing[0]].samples[0];
  }

  void start_tls(const std::string& conn) {
    const TlsOptions& tls = server_.tls;
    code_.run(variable(conn), "start_tls",
              {code_.plain(tls.name.empty() && !server_.address ? "localhost" : tls.name),
               code_.plain(join(tls.alpn, ",")), code_.file(tls.cert),
               code_.file(tls.key.empty() ? tls.cert : tls.key),
               std::string{code_.syntax.truth[server_.verify && server_.address ? 1 : 0]}});
  }

  void send(const Step& step) {
    Expressions arguments = write_payload(step, probe_.settings.eol, variable(step.conn), code_);
    if (!step.split_each && step.split.empty()) return code_.run(variable(step.conn), "send", arguments);
    const std::size_t cuts =
        step.split_each ? payload_size(step, probe_.settings.eol) + 1 : step.split.size();
    arguments = {code_.concat(arguments), Code::seconds(std::clamp<Duration>(2000ms / cuts, 5ms, 200ms))};
    for (const std::size_t offset : step.split) arguments.push_back(std::to_string(offset));
    code_.run(variable(step.conn), "send_cut", arguments);
  }

  void act(Action action, const Step& step) {
    switch (action) {
      case Action::send: return send(step);
      case Action::starttls: return start_tls(step.conn);
      case Action::shutdown: return code_.run(variable(step.conn), "half_close");
      case Action::close: return code_.run(variable(step.conn), "hang_up");
      case Action::reset: return code_.run(variable(step.conn), "abort");
      case Action::pause: return code_.run(variable(step.conn), "stop_reading");
      case Action::resume: return code_.run(variable(step.conn), "resume_reading");
      case Action::connect:
      case Action::wait: return;
    }
  }

  /// An `http` step opens a new connection if the server has ended the old one.
  bool must_reconnect(std::size_t index) const {
    const Step& step = probe_.steps[index];
    const auto has_ended = [](const Sample& sample) { return sample.entry.end != Ending::open; };
    return part_in(step, Part::Form::host) != nullptr && server_.transport != Transport::stdio &&
           std::ranges::any_of(all_samples(recording_, assertion_, index - 1, step.conn), has_ended);
  }

  void act(std::size_t index) {
    const Step& step = probe_.steps[index];
    if (step.action != Action::send) code_.run("server", "begin_step");
    if (!step.conn.empty() && (!is_open(step.conn) || must_reconnect(index))) open(step.conn);
    act(step.action, step);
    if (step.then) act(*step.then, step);
  }

  void await(const WaitPlan& end) {
    if (end.patience && !end.waits.empty())
      code_.add(code_.syntax.assignment, "server.timeout", Code::seconds(*end.patience));
    for (const auto& [conn, reading, count] : end.waits) {
      if (!reading) code_.run(variable(conn), "wait_for_end");
      if (reading)
        code_.run(variable(conn), "wait_for",
                  {std::to_string(count),
                   fmt::format(fmt::runtime(code_.syntax.lambda), code_.reading(variable(conn), *reading))});
    }
    if (end.exit) code_.run("server", "wait_for_exit");
    if (end.time > Duration{}) code_.run("server", "wait_for_time", {Code::seconds(end.time)});
    if (end.silence) code_.run("server", "wait_for_silence");
  }

  void keep_cookies(std::size_t index) {
    const Step& step = probe_.steps[index];
    if (step.conn.empty()) return;
    const Samples samples = all_samples(recording_, assertion_, index, step.conn);
    const auto later = std::span{probe_.steps}.first(assertion_.claims.back().step + 1).subspan(index + 1);
    const Reading cookies = Reading{}.then("http_responses").then("http_header", {"set-cookie"});
    if (std::ranges::any_of(later, cookies_in) &&
        std::ranges::any_of(samples, [&](const Sample& sample) { return !cookies(sample).are(); }))
      code_.run("server", "keep_cookies",
                {code_.reading(variable(step.conn), cookies),
                 code_.text(cookies_in(step) != nullptr ? cookies_in(step)->bytes : "/", true)});
  }

  /// A `connect` step that hears nothing saves from what its connection last received.
  std::size_t source_of_saves(std::size_t index) const {
    const Step& step = probe_.steps[index];
    std::size_t source = index;
    for (const Entry& entry : transcript().entries) {
      if (step.action == Action::connect && entry.step <= index && entry.conn == step.conn &&
          !entry.bytes.empty())
        source = entry.step;
    }
    return source;
  }

  void save_from(std::size_t source) {
    for (std::size_t index = source; index < assertion_.claims.back().step; ++index) {
      const Step& step = probe_.steps[index];
      if (step.save.empty() || source_of_saves(index) != source) continue;
      const Samples samples = all_samples(recording_, assertion_, source, step.conn);
      for (const Save& save : step.save) {
        // Where the engine found nothing to save, it went on; so does the test.
        if (std::ranges::count(Seen{transcript(), index, step.conn}.entry().unmet, "save " + save.name) > 0)
          continue;
        auto reading = save.field.empty() ? Reading{} : reading_by_name(samples, save.field);
        if (!reading)
          throw Error(fmt::format(
              "{} saves the field {}, which a test cannot read with its language's standard library",
              step_label(probe_, index), one_line(save.field)));
        if (!save.regex.empty()) reading = reading->then("extract", {Pattern{save.regex}});
        find("found", variable(step.conn), *reading);
        code_.run("server", "save", {code_.plain(save.name), "found"});
        code_.add_codings(probe_, save.name);
      }
    }
  }

  /// A long chain goes on in further statements.
  void find(const std::string& name, const std::string& connection, const Reading& reading) {
    constexpr std::size_t longest_chain = 85;
    std::string chain = code_.reading(connection, {reading.origin});
    for (const Method& call : reading.calls) {
      if (code_.apply(chain, call).size() > longest_chain) code_.set(name, std::exchange(chain, name));
      chain = code_.apply(chain, call);
    }
    code_.set(name, chain);
  }

  void write_condition(const std::string& connection, const Condition& condition) {
    if (condition.other) find("other", connection, *condition.other);
    find("found", connection, condition.reading);
    const std::string test = code_.apply("found", condition.predicate);
    code_.add(code_.syntax.check,
              condition.wanted ? test : fmt::format(fmt::runtime(code_.syntax.negation), test),
              fmt::format("{}.explain({}, found)", connection, code_.plain(condition.words)));
    code_.helpers.insert("explain");
  }

  void repeat(const std::string& once) {
    const bool is_steady = assertion_.repetition->is_steady;
    code_.set("answers", std::string{code_.syntax.no_pieces});
    code_.add(code_.syntax.loop, std::to_string(repeated_starts), indented(once, code_.syntax.indent));
    const std::string same =
        code_.call(code_.call(code_.call("answers", "distinct"), "counted"), "are", {code_.plain("1")});
    code_.add(code_.syntax.check, is_steady ? same : fmt::format(fmt::runtime(code_.syntax.negation), same),
              code_.plain(is_steady ? "expected the same answer at every start"
                                    : "expected the answer to vary between starts"));
  }

  const Recording& recording_;
  const Assertion& assertion_;
  const Probe& probe_;
  const Server& server_;
  Code& code_;
  std::vector<Opened> connections_;
};

}  // namespace

std::string write_steps(const Recording& recording, const Assertion& assertion, Code& code) {
  return StepWriter{recording, assertion, code}.write();
}

}  // namespace wireprobe
