#include "probe/flows/record/record.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <sstream>

#include "probe/flows/record/fallbacks.hpp"
#include "probe/flows/record/importing.hpp"
#include "probe/flows/record/planning.hpp"
#include "probe/flows/record/probe_names.hpp"
#include "probe/flows/record/words.hpp"
#include "probe/model/text.hpp"

namespace wireprobe::recorder {
namespace {

/// Masking a shorter one would garble replies, so it is written into the steps and is no secret.
constexpr std::size_t shortest_named_stand_in = 6;

Values environment() {
  Values variables;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string_view text = *entry;
    if (const auto equals = text.find('='); equals != std::string_view::npos)
      variables.emplace(text.substr(0, equals), text.substr(equals + 1));
  }
  return variables;
}

/// From the traffic to the script.
class Recorder {
 public:
  Recorder(const Script& script, const RecordOptions& options, const History& history, const Values& declared)
      : script_(script),
        options_(options),
        history_(history),
        issued_(follow_values(history)),
        secrets_(find_secrets(history, {options.listen.client, environment(), declared}, issued_)) {}

  /// Throws if the target is in trouble. What has been learnt by then is kept.
  void rehearse(const Rehearsal& rehearsal) {
    baseline_ = play_whole(Composer{history_, secrets_, issued_}, rehearsal);
    std::size_t index = 0;
    std::erase_if(issued_, [&](const Issued& /*each*/) { return baseline_->repeated.contains(index++); });
    // A server that is running already never starts afresh, and should not be told everything again.
    if (options_.target->address) return;
    const Composer composer{history_, secrets_, issued_};
    plans_ = rehearsed_plans(composer, rehearsal, *baseline_);
    std::vector<std::size_t> candidates;
    for (std::size_t each = 0; each < secrets_.size(); ++each) {
      const Secret& secret = secrets_[each];
      if (may_fall_back(each) && !is_in_a_server(secret)) candidates.push_back(each);
    }
    stand_ins_ = find_stand_ins(composer, rehearsal, *baseline_, candidates);
  }

  void write_into(Recorded& recorded) {
    if (!baseline_) std::erase_if(issued_, [](const Issued& each) { return each.is_doubtful; });
    const Values spelt_out = choose_fallbacks();
    const Composer composer{history_, secrets_, issued_};
    if (plans_.empty()) plans_ = plans_by_values(composer);
    const std::vector<std::string> names = probe_names(composer, plans_);
    recorded.script.settings = history_.settings();
    for (std::size_t index = 0; index < plans_.size(); ++index) {
      Composed composed = composer.compose(plans_[index], spelt_out);
      composed.probe.name = names[index];
      if (baseline_) report(plans_[index], composed, recorded);
      recorded.script.probes.push_back(std::move(composed.probe));
    }
    declare_secrets(spelt_out, recorded);
  }

 private:
  bool is_held(std::size_t index) const { return std::ranges::count(secrets_, index, &Secret::holds) > 0; }

  bool is_in_a_server(const Secret& secret) const {
    return std::ranges::any_of(script_.servers,
                               [&](const Server& server) { return mentions(server, secret.value); });
  }

  bool may_fall_back(std::size_t index) const {
    const Secret& secret = secrets_[index];
    return !secret.is_given && !secret.is_proof && !secret.holds && (!secret.uses.empty() || is_held(index));
  }

  std::vector<std::string> source_roots() const {
    std::vector<std::string> roots;
    for (const std::string& word : options_.listen.client) {
      // The first word is a program, and "tests/test_a.py::test_b" names a file too.
      if (&word != options_.listen.client.data() && word != "/")
        roots.push_back(word.substr(0, word.find("::")));
    }
    roots.emplace_back(".");
    if (options_.target == nullptr) return roots;
    roots.push_back(options_.target->folder);
    std::istringstream run{options_.target->run};
    for (std::string word; run >> word;) {
      if (std::error_code error; word.starts_with('/') && std::filesystem::is_regular_file(word, error))
        roots.push_back(word);
    }
    return roots;
  }

  /// Returns the stand-ins that are written into the steps.
  Values choose_fallbacks() {
    Values spelt_out;
    std::optional<SourceFiles> files;
    for (std::size_t index = 0; index < secrets_.size(); ++index) {
      Secret& secret = secrets_[index];
      if (const auto stand_in = stand_ins_.find(secret.name); stand_in != stand_ins_.end()) {
        secret.fallback = {.text = stand_in->second};
        if (secret.value.size() < shortest_named_stand_in) spelt_out.insert(*stand_in);
      } else if (const auto own = script_.fallbacks.find(secret.name); own != script_.fallbacks.end()) {
        secret.fallback = own->second;
      } else if (may_fall_back(index)) {
        if (!files) files.emplace(source_roots(), options_.scripts);
        secret.fallback = files->locate(secret, secrets_);
      }
    }
    for (Secret& secret : secrets_) {
      const Secret* inner = secret.holds ? &secrets_[*secret.holds] : nullptr;
      if (inner == nullptr ||
          !(inner->fallback || inner->is_given || !inner->uses.empty() || is_in_a_server(*inner)))
        continue;
      secret.fallback = {.text = with_inner(secret, secrets_, fill("${" + inner->name + "}", spelt_out)),
                         .base64 = true};
    }
    return spelt_out;
  }

  void report(const Plan& plan, Composed& composed, Recorded& recorded) const {
    Probe& probe = composed.probe;
    std::string stray;
    for (std::size_t session = plan.own.begin; session < plan.own.end; ++session) {
      const SessionResult& result = baseline_->sessions.at(session);
      if (result.setback) {
        const auto step =
            std::ranges::lower_bound(composed.sources, result.setback->step) - composed.sources.begin();
        recorded.setbacks.push_back(
            fmt::format("{}, {}: {}", probe.name, step_label(probe, step), result.setback->how));
        probe.note =
            "Failed on " + options_.target->name + " when it was recorded, though the client succeeded.";
        return;
      }
      // Some other server wrote a file's replies, so small differences say nothing.
      if (stray.empty() && !result.differences.empty() && !history_.traffic().is_imported)
        stray = *result.differences.begin();
    }
    if (stray.empty()) return;
    recorded.strays.push_back(probe.name + " does not repeat: " + stray);
    probe.note = "Did not repeat on " + options_.target->name + " when it was recorded.";
  }

  bool is_heard(const Secret& secret) const {
    return std::ranges::any_of(history_.steps(), [&](const History::StepView& view) {
      return std::ranges::any_of(view.heard, [&](const History::Heard& heard) {
        return !places_of(secret.value, heard.entry->bytes).empty();
      });
    });
  }

  /// Keeps the secrets that the script needs, or that a reply would show.
  void declare_secrets(const Values& spelt_out, Recorded& recorded) const {
    Values in_servers;
    for (std::size_t index = 0; index < secrets_.size(); ++index) {
      const Secret& secret = secrets_[index];
      const bool is_declared = std::ranges::count(script_.secrets, secret.name) > 0;
      const bool is_sent = !secret.uses.empty() || is_held(index);
      const bool is_in_server =
          (is_sent || is_declared) && secret.value.size() >= 4 && is_in_a_server(secret);
      const bool is_named_by_server =
          is_declared && std::ranges::any_of(script_.servers, [&](const Server& server) {
            return mentions(server, secret.name);
          });
      const bool is_inner = is_held(index) && (secret.fallback || secret.is_given);
      const bool is_needed = !secret.uses.empty() || is_inner || is_in_server || is_named_by_server ||
                             ((is_sent || is_declared) && is_heard(secret));
      if (!is_needed || spelt_out.contains(secret.name)) continue;
      if (is_in_server) in_servers[secret.name] = secret.value;
      if (secret.fallback) recorded.script.fallbacks[secret.name] = *secret.fallback;
      recorded.secrets.push_back(secret);
    }
    std::ranges::stable_sort(recorded.secrets, {}, [&](const Secret& secret) {
      return secret.uses.empty() ? std::pair{history_.steps().size(), Span{}}
                                 : std::pair{history_.step_of(secret.uses[0]), secret.uses[0].span};
    });
    for (const Secret& secret : recorded.secrets) recorded.script.secrets.push_back(secret.name);
    for (Server& server : recorded.script.servers) hide_in_server(server, in_servers);
  }

  const Script& script_;
  const RecordOptions& options_;
  const History& history_;
  std::vector<Issued> issued_;
  std::vector<Secret> secrets_;
  std::optional<Rehearsed> baseline_;
  std::vector<Plan> plans_;
  Values stand_ins_;
};

/// A server may repeat a password in an error or in its log.
std::string without_secrets(std::string text, const std::vector<Secret>& secrets) {
  for (const Secret& secret : secrets) {
    if (secret.value.size() >= 4) text = replace_all(std::move(text), secret.value, "${" + secret.name + "}");
  }
  return text;
}

std::string why_nothing_came(const RecordOptions& options) {
  if (options.listen.client.empty()) return "the client sent nothing";
  if (options.target->transport == Transport::stdio)
    return "the client sent nothing; " + options.target->name +
           " is on stdio, so have the client start '$SERVER' as its server";
  return "the client sent nothing to $PORT; put that in single quotes, so that your own shell leaves it "
         "alone";
}

}  // namespace

Recorded record(const Script& script, const RecordOptions& options, EngineOptions engine_options) {
  Recorded recorded{.script = {.servers = script.servers,
                               .startup = script.startup,
                               .port = script.port,
                               .reference = script.reference}};
  Listened listened;
  if (!options.from.empty()) listened.traffic = import_traffic(options.from, recorded.warnings);
  const Values declared = engine_options.secrets;
  Engine engine{std::move(engine_options)};
  const Server* target = options.target;
  if (const auto trouble = target != nullptr
                               ? engine.build(target->name, target->build, target->folder, target->env)
                               : std::nullopt)
    throw Error(target->name + ": " + trouble->message);
  if (options.from.empty()) listened = listen(engine, *target, script.settings, options.listen);
  recorded.failure = listened.failure;

  const History history{std::move(listened.traffic), script.settings};
  if (history.sessions().empty() && recorded.failure) std::rethrow_exception(recorded.failure);
  if (history.sessions().empty()) throw Error(why_nothing_came(options));
  recorded.connections = history.conversations().size();
  recorded.warnings.insert(recorded.warnings.end(), history.warnings().begin(), history.warnings().end());
  Recorder recorder{script, options, history, declared};
  std::string trouble;
  try {
    if (target != nullptr) recorder.rehearse({engine, *target});
    recorded.replayed = target != nullptr;
  } catch (const Error& error) {
    trouble = error.what();
  } catch (const std::exception&) {
    if (!recorded.failure) recorded.failure = std::current_exception();
  }
  recorder.write_into(recorded);
  if (!trouble.empty() && !recorded.failure)
    recorded.failure = std::make_exception_ptr(Error{without_secrets(trouble, recorded.secrets)});
  for (std::string& line : recorded.setbacks) line = without_secrets(std::move(line), recorded.secrets);
  return recorded;
}

}  // namespace wireprobe::recorder
