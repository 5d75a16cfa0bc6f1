#include "probe/flows/record/composer.hpp"

#include <algorithm>

#include "probe/flows/record/http_steps.hpp"

namespace wireprobe::recorder {
namespace {

/// One `send` that is just a line becomes `line`.
void prefer_line(std::vector<Part>& parts, std::string_view eol) {
  if (parts.empty() || parts.back().form != Part::Form::send || eol.empty()) return;
  Bytes& bytes = parts.back().bytes;
  if (!bytes.ends_with(eol) || bytes.find_first_of("\r\n") < bytes.size() - eol.size() || bytes == eol)
    return;
  bytes.resize(bytes.size() - eol.size());
  parts.back().form = Part::Form::line;
}

class Composition {
 public:
  Composition(const Composer& composer, const Values& spelt_out)
      : composer_(composer), history_(composer.history()), spelt_out_(spelt_out) {
    for (const Secret& secret : composer.secrets()) taken_names_.insert(secret.name);
    made_.probe.settings = history_.settings();
  }

  Composed compose(const Plan& plan) && {
    for (const std::size_t session : plan.sessions()) {
      const Span steps = history_.sessions()[session];
      for (std::size_t source = steps.begin; source < steps.end; ++source)
        add_step(source, session >= plan.own.begin);
    }
    add_saves();
    finish();
    return std::move(made_);
  }

 private:
  Filling filling(const Blank& blank) {
    switch (blank.kind) {
      case Blank::Kind::port: break;
      case Blank::Kind::secret: {
        const std::string& name = composer_.secrets()[blank.index].name;
        const auto bytes = spelt_out_.find(name);
        return bytes == spelt_out_.end() ? Filling{.name = name} : Filling{.bytes = bytes->second};
      }
      case Blank::Kind::issued: return {.name = name_of_issued(blank.index)};
    }
    return {.name = "PORT"};
  }

  const std::string& name_of_issued(std::size_t index) {
    std::string& name = saved_[index];
    const std::string& stem = composer_.issued()[index].save.name;
    while (name.empty()) {
      const std::size_t number = ++numbers_[stem];
      const std::string wish = number == 1 ? stem : stem + '_' + std::to_string(number);
      if (taken_names_.insert(wish).second) name = wish;
    }
    return name;
  }

  std::vector<Part> parts_of(const History::StepView& view) {
    const Stencil& stencil = composer_.stencil(view.conversation);
    const Filler fill = [&](const Blank& blank) { return filling(blank); };
    const Span span{stencil.safe_cut(view.sent.begin), stencil.safe_cut(view.sent.end)};
    const auto& requests = history_.conversations()[view.conversation].requests->messages;
    const auto request = std::ranges::lower_bound(requests, span.begin, {},
                                                  [](const Message& each) { return each.root.extent.begin; });
    if (request != requests.end() && request->root.extent == span) {
      if (auto parts = http_parts(*request, stencil, fill, jar_, history_.traffic()))
        return std::move(*parts);
    }
    std::vector<Part> parts = stencil.parts(span, fill);
    prefer_hex(parts);
    prefer_line(parts, history_.settings().eol);
    return parts;
  }

  void add_step(std::size_t source, bool is_compared) {
    const History::StepView& view = history_.steps()[source];
    const Step& raw = history_.step(source);
    Step step{.action = raw.action, .conn = "", .wait = raw.wait, .compare = is_compared};
    if (raw.action != Action::wait) step.conn = conn_name(view.conversation);
    if (raw.action == Action::send) step.parts = parts_of(view);
    // Its bytes have moved on to the step that completes their message.
    if (raw.action == Action::send && step.parts.empty() && view.sent.size() > 0)
      step.action = Action::connect;
    for (const History::Heard& heard : view.heard) jar_.store(*heard.reply);
    made_.probe.steps.push_back(std::move(step));
    made_.sources.push_back(source);
  }

  const std::string& conn_name(std::size_t conversation) {
    return made_.conns.try_emplace(conversation, 'c' + std::to_string(made_.conns.size() + 1)).first->second;
  }

  void add_saves() {
    std::vector<Step>& steps = made_.probe.steps;
    for (const auto& [index, name] : saved_) {
      const Issued& issued = composer_.issued()[index];
      auto at = std::ranges::lower_bound(made_.sources, issued.step) - made_.sources.begin();
      const bool is_slow = at + 1 < std::ssize(steps) && steps[at + 1].action == Action::wait;
      const std::string& conn = conn_name(issued.conversation);
      const bool hears_it =
          steps[at].conn == conn && steps[at].action != Action::close && steps[at].action != Action::reset;
      if (hears_it && is_slow) steps[at].until = "(?s).";
      if (!hears_it) {
        at += is_slow ? 2 : 1;
        if (at == std::ssize(steps) || steps[at].action != Action::connect || steps[at].conn != conn) {
          steps.insert(steps.begin() + at,
                       {.action = Action::connect, .conn = conn, .compare = steps[at - 1].compare});
          made_.sources.insert(made_.sources.begin() + at, made_.sources[at - 1]);
        }
      }
      steps[at].save.emplace_back(issued.save).name = name;
    }
  }

  void finish() {
    std::vector<Step>& steps = made_.probe.steps;
    // The end of the probe does as much. An earlier close stays, since other connections may be told of it.
    if (steps.size() > 1 && (steps.back().action == Action::close || steps.back().action == Action::reset)) {
      steps.pop_back();
      made_.sources.pop_back();
    }
    if (made_.conns.size() > 1) return;
    made_.conns.begin()->second = Step{}.conn;
    for (Step& step : steps) {
      if (step.action != Action::wait) step.conn = Step{}.conn;
    }
  }

  const Composer& composer_;
  const History& history_;
  const Values& spelt_out_;
  Composed made_;
  CookieJar jar_;
  std::map<std::size_t, std::string> saved_;  ///< The name of each issued value that is used.
  std::map<std::string, std::size_t> numbers_;
  std::set<std::string> taken_names_{"PORT", "PORT2", "DIR"};
};

}  // namespace

std::vector<std::size_t> Plan::sessions() const {
  std::vector<std::size_t> all{prelude.begin(), prelude.end()};
  for (std::size_t session = own.begin; session < own.end; ++session) all.push_back(session);
  return all;
}

Composer::Composer(const History& history, const std::vector<Secret>& secrets,
                   const std::vector<Issued>& issued)
    : history_(history),
      secrets_(secrets),
      issued_(issued),
      stencils_(make_stencils(history, secrets, issued)) {}

Composed Composer::compose(const Plan& plan, const Values& spelt_out) const {
  return Composition{*this, spelt_out}.compose(plan);
}

}  // namespace wireprobe::recorder
