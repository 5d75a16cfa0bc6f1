#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "probe/script/limits.hpp"
#include "probe/script/read.hpp"

namespace wireprobe {
namespace {

using yaml::cited;

IgnoreRule read_ignore_rule(const Field& field) {
  const Fields fields{field, keys::in_ignore};
  const keys::Key* key =
      keys::in_ignore.keys[fields.one_of(keys::in_ignore.keys, R"(Start the next rule with "- ".)")];
  const Field value = fields.at(*key);
  if (key == &keys::bytes) return {.bytes = value.regex()};
  if (key == &keys::field) return {.field = value.word()};
  if (key == &keys::unordered) return {.unordered = value.word()};
  if (key == &keys::preset) return {.preset = value.choice<Preset>()};
  const Kind kind = value.choice<Kind>();
  if (kind == Kind::crash || kind == Kind::hang || kind == Kind::expectation || kind == Kind::bytes) {
    value.fail(fmt::format("findings of the kind {} cannot be ignored", cited(name_of(kind))),
               "Record a known one with wireprobe accept, or hide particular bytes with bytes: REGEX");
  }
  return {.kind = kind};
}

Duration read_time_limit(const Field& field) {
  const Duration limit = field.duration();
  if (limit == Duration::zero())
    field.fail(cited(field.key()) + " leaves a server no time at all", "The least is 1ms.");
  return limit;
}

void read_settings(const Fields& fields, Settings& settings) {
  if (const auto eol = fields.find(keys::eol)) {
    settings.eol = eol->wire_text();
    if (settings.eol.starts_with('\\') && settings.eol.size() > 1 && eol->node().quote != '"') {
      eol->fail(R"("eol" starts with a backslash, not with a control character)",
                R"(Only double quotes have escapes: eol: "\0")");
    }
  }
  if (const auto idle = fields.find(keys::idle)) settings.idle = read_time_limit(*idle);
  if (const auto timeout = fields.find(keys::timeout)) settings.timeout = read_time_limit(*timeout);
  if (const auto protocol = fields.find(keys::protocol)) settings.protocol = protocol->text();
  if (const auto ignore = fields.find(keys::ignore)) {
    settings.ignore.clear();
    for (const Field& rule : ignore->items()) settings.ignore.push_back(read_ignore_rule(rule));
  }
}

/// Checks what depends on a step's place: on its probe's `eol`, on earlier steps, and on the script's size.
class StepChecker {
 public:
  void start_probe(const Field& probe, const Settings& settings) {
    closed_.clear();
    eol_ = settings.eol;
    std::size_t size = eol_.size();
    for (const IgnoreRule& rule : settings.ignore)
      size += sizeof(rule) + size_of(rule.bytes) + size_of(rule.field) + size_of(rule.unordered);
    spend(probe, size);
  }

  void check(const Field& field, const Step& step) {
    if (const auto found = closed_.find(step.conn); found != closed_.end()) {
      field.fail(fmt::format("the connection {} was closed on line {}", cited(step.conn),
                             field.node().source->line_number(found->second)),
                 "To connect again, use a new name, such as conn: second");
    }
    const Action last = step.then.value_or(step.action);
    if (last == Action::close || last == Action::reset) closed_.emplace(step.conn, field.node().offset);
    check_payload(field, step);
    if (++steps_ > limits::steps) {
      field.fail(
          fmt::format("the script has more than {} steps, counting setup for each probe", limits::steps),
          "Split it into several scripts.");
    }
    spend(field, size_in_memory(step));
  }

 private:
  static std::size_t size_of(const std::optional<std::string>& text) { return text ? text->size() : 0; }

  static std::size_t size_in_memory(const Step& step) {
    std::size_t size = step.conn.size() + step.split.size() * sizeof(std::size_t) + size_of(step.until);
    for_each_part(step.parts,
                  [&](const Part& part) { size += sizeof(part) + part.bytes.size() + part.folder.size(); });
    for (const Save& save : step.save) size += sizeof(save) + save.regex.size() + save.field.size();
    if (!step.expect) return size;
    for (const FieldValue& each : step.expect->fields)
      size += sizeof(each) + each.field.size() + each.value.size();
    return size + size_of(step.expect->text) + size_of(step.expect->match) + size_of(step.expect->not_match);
  }

  void spend(const Field& field, std::size_t size) {
    bytes_ += size;
    if (bytes_ <= limits::expanded_bytes) return;
    field.fail(fmt::format("the probes hold more than {} MiB, counting setup and files for each",
                           limits::expanded_bytes / limits::mebibyte),
               "Use repeat, or split them into several scripts.");
  }

  void check_payload(const Field& field, const Step& step) const {
    std::size_t size = 0;
    try {
      size = payload_size(step, eol_);
    } catch (const Error& error) {
      field.fail(error.what(), "Choose another spelling, or give the bytes as hex.");
    }
    bool is_final = true;
    for_each_part(step.parts, [&](const Part& part) {
      is_final = is_final && part.form <= Part::Form::length && part.bytes.find("${") == Bytes::npos;
    });
    if (size > limits::payload_bytes) {
      field.fail(fmt::format("this step sends more than the limit of {} MiB",
                             limits::payload_bytes / limits::mebibyte),
                 "Lower repeat, or use several steps.");
    }
    if (is_final && !step.split.empty() && step.split.back() >= size) {
      field.fail(
          fmt::format("a payload of {} cannot be cut at {}", count_of(size, "byte"), step.split.back()),
          "Each offset of split must lie inside the payload.");
    }
  }

  std::map<std::string, std::size_t> closed_;  ///< The offset of the step that closed each connection.
  Bytes eol_;
  std::size_t steps_ = 0;
  std::size_t bytes_ = 0;
};

}  // namespace

void read_probes(const Fields& top, Script& script) {
  read_settings(top, script.settings);
  if (const auto startup = top.find(keys::startup)) script.startup = read_time_limit(*startup);
  StepChecker checker;
  const std::vector<Field> setup = top.items(keys::setup);
  if (!setup.empty()) checker.start_probe(setup.front(), script.settings);
  for (const Field& field : setup) {
    Step& step = script.setup.emplace_back(read_step(field, script));
    if (step.compare)
      Fields{field, keys::in_step}.refuse(keys::compare, "cannot be true in setup",
                                          "Move the step into a probe.");
    step.compare = false;
    checker.check(field, step);
  }

  UniqueNames names{"probe"};
  const std::vector<Field> probes = top.items(keys::probes);
  script.probes.reserve(probes.size());
  for (const Field& field : probes) {
    const Fields fields{field, keys::in_probe};
    Probe& probe = script.probes.emplace_back(Probe{.name = names.add(fields.at(keys::name)),
                                                    .note = fields.text(keys::note),
                                                    .rule = read_rule_id(fields, script.spec),
                                                    .settings = script.settings,
                                                    .setup_steps = setup.size()});
    read_settings(fields, probe.settings);
    const std::vector<Field> steps = fields.items(keys::steps);
    if (steps.empty() && setup.empty())
      fields.at(keys::steps).fail("this probe has no steps", "Add one, such as - line: PING");
    checker.start_probe(field, probe.settings);
    probe.steps.reserve(setup.size() + steps.size());
    for (std::size_t index = 0; index < setup.size(); ++index) {
      checker.check(setup[index], probe.steps.emplace_back(script.setup[index]));
    }
    for (const Field& step : steps) checker.check(step, probe.steps.emplace_back(read_step(step, script)));
  }
}

}  // namespace wireprobe
