#include "probe/flows/record/fallbacks.hpp"

#include <algorithm>
#include <deque>
#include <filesystem>

#include "probe/flows/record/planning.hpp"
#include "probe/flows/record/words.hpp"
#include "probe/model/ascii.hpp"
#include "probe/model/text.hpp"
#include "probe/store/files.hpp"

namespace wireprobe::recorder {
namespace {

namespace fs = std::filesystem;

/// Each takes a replay of all the traffic.
constexpr std::size_t most_trials = 64;
constexpr std::size_t most_entries = 20'000;
constexpr std::size_t largest_file = std::size_t{1} << 20;

/// As long as the real value, and with the same kinds of character, so that it passes the same rules. Nothing
/// else of the real one goes into it.
Bytes stand_in_for(const Secret& secret) {
  const Bytes& real = secret.value;
  const auto has = [&](auto is_kind) { return std::ranges::any_of(real, is_kind); };
  const bool is_number = std::ranges::all_of(real, is_digit);
  Bytes made = real.size() >= 14 && !is_number ? "standin" : "";
  for (std::string hash = stable_hash(secret.name); made.size() < real.size(); hash = stable_hash(hash))
    made +=
        static_cast<char>(is_number ? '1' + (hash[0] + hash[1]) % 9 : 'a' + (hash[0] * 16 + hash[1]) % 26);
  if (has(is_upper)) made[0] = to_upper(made)[0];
  if (has(is_digit) && !is_number) made.back() = '7';
  if (!std::ranges::all_of(real, is_alphanumeric)) made[made.size() / 2] = '-';
  if (made == real)
    made[0] = made[0] == '2' ? '3' : is_number ? '2' : static_cast<char>(made[0] == 'q' ? 'z' : 'q');
  return made;
}

bool goes_as_well(const Rehearsed& trial, const Rehearsed& baseline) {
  return std::ranges::all_of(trial.sessions, [&](const auto& each) {
    const SessionResult& at_best = baseline.sessions.at(each.first);
    return !each.second.setback && !at_best.setback &&
           std::ranges::includes(at_best.differences, each.second.differences);
  });
}

/// For each set of stand-ins, how the whole plans went.
std::vector<Rehearsed> play_whole(const Composer& composer, const Rehearsal& rehearsal,
                                  const std::vector<Values>& sets) {
  const std::vector<Plan> plans = whole_plans(composer.history());
  std::vector<Trial> trials;
  for (const Values& stand_ins : sets) {
    for (const Plan& plan : plans) trials.push_back({plan, stand_ins});
  }
  std::vector<Rehearsed> parts = rehearsal.play(composer, trials);
  std::vector<Rehearsed> wholes(sets.size());
  for (std::size_t index = 0; index < parts.size(); ++index) {
    wholes[index / plans.size()].sessions.merge(parts[index].sessions);
    wholes[index / plans.size()].repeated.merge(parts[index].repeated);
  }
  return wholes;
}

/// Hidden folders, and those that hold what was installed, built or captured.
bool is_no_source(const fs::path& path) {
  const std::string name = path.filename();
  return name.starts_with('.') ||
         is_one_of(path.extension().string(), {".har", ".pcap", ".pcapng", ".log", ".jsonl"}) ||
         is_one_of(name, {"node_modules", "packages", "site-packages", "venv", "vendor", "build", "target",
                          "dist", "captures", "__pycache__"});
}

}  // namespace

Rehearsed play_whole(const Composer& composer, const Rehearsal& rehearsal) {
  return play_whole(composer, rehearsal, {Values{}}).front();
}

Values find_stand_ins(const Composer& composer, const Rehearsal& rehearsal, const Rehearsed& baseline,
                      const std::vector<std::size_t>& candidates) {
  Values all;
  for (const std::size_t index : candidates)
    all.emplace(composer.secrets()[index].name, stand_in_for(composer.secrets()[index]));
  // A set that fails is halved, so that a few real passwords among many are soon found.
  Values working;
  std::vector<Values> sets(all.empty() ? 0 : 1, all);
  for (std::size_t trials = sets.size(); !sets.empty() && trials <= most_trials; trials += sets.size()) {
    const std::vector<Rehearsed> results = play_whole(composer, rehearsal, sets);
    std::vector<Values> halves;
    for (std::size_t index = 0; index < sets.size(); ++index) {
      Values& set = sets[index];
      const auto middle = std::next(set.begin(), std::ssize(set) / 2);
      if (goes_as_well(results[index], baseline)) {
        working.merge(set);
      } else if (set.size() > 1) {
        halves.insert(halves.end(), {Values{set.begin(), middle}, Values{middle, set.end()}});
      }
    }
    sets = std::move(halves);
  }
  return working;
}

SourceFiles::SourceFiles(const std::vector<std::string>& roots, const std::vector<std::string>& skipped) {
  std::error_code error;
  std::set<fs::path> seen;
  for (const std::string& path : skipped) seen.insert(fs::weakly_canonical(fs::absolute(path, error), error));
  std::deque<fs::path> pending;
  for (const std::string& root : roots)
    pending.push_back(fs::weakly_canonical(fs::absolute(root, error), error));
  for (; !pending.empty() && seen.size() < most_entries; pending.pop_front()) {
    const fs::path path = pending.front();
    if (!seen.insert(path).second) continue;
    const fs::file_status status = fs::symlink_status(path, error);
    if (fs::is_regular_file(status) && fs::file_size(path, error) <= largest_file) paths_.push_back(path);
    if (!fs::is_directory(status)) continue;
    std::set<fs::path> inside;
    for (fs::directory_iterator each{path, error}; !error && each != fs::directory_iterator{};
         each.increment(error)) {
      if (!is_no_source(each->path())) inside.insert(each->path());
    }
    pending.insert(pending.end(), inside.begin(), inside.end());
  }
}

std::optional<Fallback> SourceFiles::locate(const Secret& secret, const std::vector<Secret>& all) const {
  std::optional<Fallback> counted;
  for (const std::string& path : paths_) {
    Bytes text;
    try {
      text = read_file(path, largest_file);
    } catch (const Error&) {
      continue;
    }
    if (text.find('\0') != Bytes::npos) continue;
    for (const Span span : places_of(secret.value, text)) {
      // In a list, the word before may be another password.
      const bool is_assigned = text.find_last_of("=:(", span.begin) + 5 > span.begin;
      const auto regex = regex_for(text, span, [&](std::string_view word) {
        return is_assigned && std::ranges::none_of(all, [&](const Secret& other) {
                 return other.value.ends_with(word) && !other.uses.empty() && word != "password";
               });
      });
      if (!regex) continue;
      // One that counts its way to the value is more easily thrown off by an edit.
      if (!regex->starts_with("(?:")) return Fallback{.file = path, .regex = *regex};
      if (!counted) counted = {.file = path, .regex = *regex};
    }
  }
  return counted;
}

}  // namespace wireprobe::recorder
