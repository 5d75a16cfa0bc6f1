#include "probe/promote/body.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "probe/promote/waits.hpp"
#include "probe/report/view/wording.hpp"

namespace wireprobe {
namespace {

using namespace std::chrono_literals;
using Test = Condition::Test;

/// What a condition compares. With no `right`, `left` is true or false by itself.
struct Comparand {
  std::string left;
  std::string right;
};

class BodyWriter {
 public:
  BodyWriter(const Recording& recording, const Assertion& assertion, const Values& secrets,
             Language& language)
      : recording_(recording),
        assertion_(assertion),
        probe_(recording.probes[assertion.place.probe]),
        secrets_(secrets),
        language_(language) {
    for (const auto& [name, value] : secrets) names_[name];
    for (const Step& step : probe_.steps) {
      for (const Save& save : step.save) names_[save.name];
    }
  }

  std::string write() && {
    auto claim = assertion_.claims.begin();
    for (std::size_t index = 0; claim != assertion_.claims.end(); ++index) {
      if (index > 0) lines_.emplace_back();
      act(index);
      await(plan_step_end(recording_, assertion_, index));
      for (; claim != assertion_.claims.end() && claim->step == index; ++claim) {
        for (const Condition& condition : claim->conditions) check(claim->conn, condition);
      }
      if (claim == assertion_.claims.end()) break;
      for (const Save& save : probe_.steps[index].save) {
        statement(variable(probe_.steps[index].conn) + ".save",
                  {language_.bytes(save.name), language_.regex(save.regex)});
      }
    }
    if (assertion_.repetition) remember_answer();
    for (const auto& [conn, opened] : connections_) {
      if (opened.is_used)
        lines_[opened.line].insert(0, language_.either("", "auto& ") + opened.variable + " = ");
    }
    const std::string steps = join(lines_, "\n");
    const std::string once = language_.is_python() ? "with Server() as server:\n" + language_.indent(steps)
                                                   : "Server server;\n" + steps;
    return assertion_.repetition ? repeated(once) : once;
  }

 private:
  struct Opened {
    std::string variable;
    std::size_t line = 0;
    bool is_used = false;
  };

  void statement(std::string_view function, const std::vector<std::string>& arguments = {}) {
    lines_.push_back(language_.call(function, arguments) + language_.either("", ";"));
  }

  /// The prefix keeps a connection's name clear of both languages' keywords.
  void open(const std::string& conn) {
    std::string name = conn == "main" ? "client" : "conn_" + join(identifier_words(conn), "_");
    while (
        std::ranges::any_of(connections_, [&](const auto& other) { return other.second.variable == name; })) {
      name += std::to_string(connections_.size());
    }
    connections_[conn] = {name, lines_.size()};
    statement("server.connect");
  }

  const std::string& variable(const std::string& conn) {
    if (!connections_.contains(conn)) open(conn);
    connections_[conn].is_used = true;
    return connections_[conn].variable;
  }

  std::string filled(std::string_view text, bool is_text = true) {
    const Bytes hidden = hide_secrets(text, secrets_);
    const bool has_names = hidden != text || (is_text && fill(text, names_) != text);
    return has_names ? language_.call("server.fill", {language_.bytes(hidden)}) : language_.bytes(text);
  }

  std::string payload_of(const Step& step) {
    std::vector<std::string> parts;
    for (const Part& part : step.parts) {
      const bool is_line = part.form == Part::Form::line;
      const std::string once = filled(is_line ? part.bytes + probe_.settings.eol : part.bytes,
                                      is_line || part.form == Part::Form::send);
      parts.push_back(language_.repeat(once, part.repeat));
    }
    return parts.empty() ? language_.bytes("") : language_.repeat(language_.concatenate(parts), step.repeat);
  }

  void send(const Step& step) {
    std::vector<std::string> arguments{payload_of(step)};
    if (step.split_each || !step.split.empty()) {
      language_.features.emplace("cuts");
      const std::size_t cuts =
          step.split_each ? payload(step, probe_.settings.eol).size() : step.split.size();
      if (step.split_each) {
        const std::string name = fmt::format("request{}", ++requests_);
        lines_.push_back(language_.either("", "const std::string ") + name + " = " +
                         language_.enclose(arguments[0]) + language_.either("", ";"));
        arguments = {name, language_.is_python() ? fmt::format("range(1, len({}))", name)
                                                 : language_.call("every_byte", {name + ".size()"})};
      } else {
        arguments.push_back(language_.numbers(step.split));
      }
      arguments.push_back(
          language_.duration(std::clamp<Duration>(2000ms / std::max<std::size_t>(cuts, 1), 5ms, 200ms)));
    }
    statement(variable(step.conn) + ".send", arguments);
    if (step.then) statement(fmt::format("{}.{}", variable(step.conn), name_of(*step.then)));
  }

  void act(std::size_t index) {
    const Step& step = probe_.steps[index];
    if (index > 0 && step.action != Action::send) statement("server.forget_replies");
    if (!step.conn.empty() && !connections_.contains(step.conn)) open(step.conn);
    if (step.action == Action::send) {
      send(step);
    } else if (step.action == Action::wait) {
      statement("server.listen", {language_.duration(step.wait)});
    } else if (step.action != Action::connect) {
      if (step.action == Action::resume) language_.features.emplace("pause");
      statement(fmt::format("{}.{}", variable(step.conn), name_of(step.action)));
    }
  }

  void await(const StepWait& end) {
    for (const Wait& wait : end.waits) {
      const std::string method = variable(wait.conn) + ".wait_for_";
      switch (wait.what) {
        case Wait::For::lines: statement(method + "lines", {std::to_string(wait.number)}); break;
        case Wait::For::size: statement(method + "size", {std::to_string(wait.number)}); break;
        case Wait::For::text: statement(method + "text", {language_.bytes(wait.text)}); break;
        case Wait::For::match: statement(method + "match", {language_.regex(wait.text)}); break;
        case Wait::For::end: statement(method + "end"); break;
      }
    }
    if (end.exit) statement("server.wait_for_exit");
    if (end.silence) statement("server.wait_for_silence");
  }

  std::string reply_of(const std::string& conn) {
    return variable(conn) + language_.either(".reply", ".reply()");
  }

  Comparand comparand(const std::string& conn, const Condition& condition) {
    const bool python = language_.is_python();
    const std::string reply = condition.from_script ? variable(conn) + ".received" : reply_of(conn);
    const std::string number = std::to_string(condition.number);
    const auto bytes = [&] {
      return language_.enclose(condition.from_script ? filled(condition.text)
                                                     : language_.bytes(condition.text));
    };
    const auto search = [&](std::string_view in_python, std::string_view in_cpp) {
      const std::string pattern = language_.regex(condition.text);
      return python ? language_.call(in_python, {pattern, reply}) : language_.call(in_cpp, {reply, pattern});
    };
    switch (condition.test) {
      case Test::equals: return {reply, bytes()};
      case Test::contains:
        return {python ? bytes() + (condition.wanted ? " in " : " not in ") + reply
                       : language_.call("contains", {reply, bytes()})};
      case Test::matches: return {search("re.search", "matches")};
      case Test::count:
        return {python ? "len(" + search("re.findall", "") + ")" : search("", "count"), number};
      case Test::slice: {
        const std::string end = std::to_string(condition.number + condition.text.size());
        return {python ? fmt::format("{}[{}:{}]", reply, number, end)
                       : language_.call("slice", {reply, number, end}),
                bytes()};
      }
      case Test::size:
        return {python ? "len(" + reply + ")" : reply + ".size()", number + language_.either("", "U")};
      case Test::datagrams:
        language_.features.emplace("datagrams");
        return {variable(conn) + ".datagrams", language_.either("", "(std::vector<size_t>") +
                                                   language_.numbers(condition.sizes) +
                                                   language_.either("", ")")};
      case Test::ending: return {variable(conn) + ".ending", language_.text(condition.text)};
      case Test::running: return {language_.call("server.running")};
      case Test::status: return {language_.call("server.status"), number};
      case Test::timed_out: language_.features.emplace("timed_out"); return {"server.timed_out"};
    }
    return {};
  }

  void check(const std::string& conn, const Condition& condition) {
    const auto [left, right] = comparand(conn, condition);
    const std::string message =
        language_.call(variable(conn) + ".explain", {language_.text(condition_words(condition))});
    const bool wanted = condition.wanted;
    std::string claim;
    if (!language_.is_python()) {
      claim = right.empty() ? language_.call(wanted ? "EXPECT_TRUE" : "EXPECT_FALSE", {left})
                            : language_.call(wanted ? "EXPECT_EQ" : "EXPECT_NE", {left, right});
    } else if (right.empty()) {
      claim = (wanted || condition.test == Test::contains ? "assert " : "assert not ") + left;
    } else {
      claim = fmt::format("assert {} {} {}", left, wanted ? "==" : "!=", right);
    }
    const bool fits = claim.size() - (claim.rfind('\n') + 1) + message.size() <= 98;
    if (language_.is_python()) {
      lines_.push_back(claim + ", " + (fits ? message : "(\n" + language_.indent(message) + "\n)"));
    } else {
      lines_.push_back(
          claim + (fits ? " << " + message : "\n" + language_.indent(language_.indent("<< " + message))) +
          ";");
    }
  }

  void remember_answer() {
    const std::string& conn = assertion_.claims.back().conn;
    std::string part = reply_of(conn);
    if (const std::string& pattern = assertion_.repetition->pattern; !pattern.empty()) {
      part = language_.is_python() ? "*" + language_.call("re.findall", {language_.regex(pattern), part})
                                   : "testing::PrintToString(" +
                                         language_.call("extract", {part, language_.regex(pattern)}) + ")";
    }
    const std::string answer = part + ", " + variable(conn) + ".ending";
    lines_.push_back(language_.is_python() ? "answers.add((" + answer + "))"
                                           : "answers.emplace(" + answer + ");");
  }

  std::string repeated(const std::string& once) const {
    const bool steady = assertion_.repetition->steady;
    const std::string_view wanted =
        steady ? "the same answer at every start" : "the answer to vary between starts";
    if (language_.is_python()) {
      return fmt::format(
          "answers = set()\nfor _ in range({}):\n{}\n\nassert len(answers) {} 1, f\"expected {}; got "
          "{{answers}}\"",
          repeated_starts, language_.indent(once), steady ? "==" : ">", wanted);
    }
    return fmt::format(
        "std::set<std::pair<std::string, std::string>> answers;\nfor (int start = 0; start < {}; ++start) "
        "{{\n{}\n}}\n\n"
        "EXPECT_{}(answers.size(), 1U) << \"expected {}; got \" << testing::PrintToString(answers);",
        repeated_starts, language_.indent(once), steady ? "EQ" : "GT", wanted);
  }

  const Recording& recording_;
  const Assertion& assertion_;
  const Probe& probe_;
  const Values& secrets_;
  Language& language_;
  Values names_{{"PORT", ""}, {"PORT2", ""}, {"DIR", ""}};  ///< All that a payload may name.
  std::map<std::string, Opened> connections_;
  std::vector<std::string> lines_;
  int requests_ = 0;
};

}  // namespace

std::string write_body(const Recording& recording, const Assertion& assertion, const Values& secrets,
                       Language& language) {
  return BodyWriter{recording, assertion, secrets, language}.write();
}

Bytes hide_secrets(std::string_view text, const Values& secrets) {
  Widths used;
  const Bytes masked = Mask{{}, secrets}.apply(Bytes{text}, used);
  for (const auto& [name, width] : used) {
    if (name.find(':') != std::string::npos)
      throw Error("the script spells out " + name + ", which would put a secret into the test");
  }
  return fill(masked, {{"$", "$"}});
}

}  // namespace wireprobe
