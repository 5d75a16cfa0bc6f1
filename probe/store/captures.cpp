#include "probe/store/captures.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <map>
#include <set>

#include "probe/model/parallel.hpp"
#include "probe/store/capture_format.hpp"
#include "probe/store/file_names.hpp"
#include "probe/store/files.hpp"
#include "probe/store/trouble_marker.hpp"

namespace wireprobe {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view extension = ".txt";

std::string folder_of(const std::string& folder, const std::string& server) {
  return folder + (folder.ends_with('/') ? "" : "/") + to_file_name(server);
}

std::string file_of(const Probe& probe) { return to_file_name(probe.name).append(extension); }

/// A few threads for many files: more would only queue for the lock of a folder.
std::size_t workers_for(const Recording& recording) {
  return std::clamp<std::size_t>(recording.probes.size() / 100, 1, std::min<std::size_t>(usable_cores(), 4));
}

void mark_trouble(const std::string& folder, const Recording& recording) {
  std::map<std::string, std::vector<std::string>> messages;
  for (const std::string& server : recording.servers) messages[server];
  for (const Trouble& trouble : recording.trouble) {
    if (!trouble.server.empty()) messages[trouble.server].push_back(trouble.message);
  }
  for (const auto& [server, own] : messages) {
    const std::string home = folder_of(folder, server);
    if (own.empty() && !read_trouble_marker(home)) continue;
    const std::size_t column = std::ranges::find(recording.servers, server) - recording.servers.begin();
    std::vector<std::string> renewed;
    std::vector<std::string> failed;
    for (std::size_t probe = 0; probe < recording.probes.size(); ++probe) {
      const bool captured =
          column < recording.servers.size() && !recording.captures[probe][column].samples.empty();
      (captured ? renewed : failed).push_back(file_of(recording.probes[probe]));
    }
    update_trouble_marker(home, own, renewed, failed);
  }
}

/// Why a capture cannot be used.
enum class Fault : char { none, missing, failed, stale, damaged, at_odds };

struct Outcome {
  Fault fault = Fault::missing;
  std::string detail;
};

/// A server's folder inside one of the folders that are merged.
struct Shelf {
  std::string folder;
  std::optional<TroubleMarker> marker;
};

bool fits(const Capture& capture, const Probe& probe) {
  return std::ranges::all_of(capture.samples, [&](const Transcript& sample) {
    return sample.entries.empty() || sample.entries.back().step < probe.steps.size();
  });
}

bool same_behaviour(Transcript a, Transcript b) {
  for (Transcript* sample : {&a, &b}) {
    for (Entry& entry : sample->entries) entry.unsent = 0;
  }
  return a.entries == b.entries;
}

/// Twins agree if one has merely been confirmed more often. Leaves the fuller one in `kept`.
bool merge_twin(Capture& kept, Capture twin) {
  for (std::size_t index = 0; index < std::min(kept.samples.size(), twin.samples.size()); ++index) {
    if (!same_behaviour(kept.samples[index], twin.samples[index])) return false;
  }
  if (twin.samples.size() > kept.samples.size()) kept = std::move(twin);
  return true;
}

Outcome load_capture(const std::vector<Shelf>& shelves, const Probe& probe, const std::string& file,
                     std::string_view fingerprint, Capture& capture) {
  Outcome outcome;
  const Shelf* first = nullptr;
  for (const Shelf& shelf : shelves) {
    if (shelf.marker && shelf.marker->outdated.contains(file)) return {Fault::failed};
    const std::string path = shelf.folder + '/' + file;
    std::optional<Bytes> text;
    try {
      text = read_file_if_present(path);
      if (!text) continue;
      StoredCapture stored = parse_capture(std::move(*text));
      if (stored.fingerprint != fingerprint) return {Fault::stale};
      if (!fits(stored.capture, probe)) throw Error("it has more steps than its probe");
      if (!merge_twin(capture, std::move(stored.capture)))
        return {Fault::at_odds, first->folder + " and " + shelf.folder};
    } catch (const Error& error) {
      return {Fault::damaged, text ? path + ": " + error.what() : error.what()};
    }
    if (first == nullptr) first = &shelf;
    outcome.fault = Fault::none;
  }
  return outcome;
}

std::string explain(const Outcome& first, const std::vector<std::string_view>& probes) {
  constexpr std::size_t listed = 3;
  std::string which = probes.size() == 1 ? "the probe " : count_of(probes.size(), "probe") + " (";
  for (std::size_t index = 0; index < std::min(listed, probes.size()); ++index) {
    which.append(index > 0 ? ", " : "").append(probes[index]);
  }
  which += probes.size() > listed ? ", ...)" : probes.size() > 1 ? ")" : "";
  switch (first.fault) {
    case Fault::missing:
      return fmt::format("the capture is missing for {}; run again, or name the folder of every shard",
                         which);
    case Fault::stale:
      return fmt::format("the capture is stale, made from a different version of {}; run again", which);
    case Fault::damaged:
      return fmt::format("the capture is damaged for {}: {}; run again", which, first.detail);
    default:
      return fmt::format("{} hold different captures of {}; leave one folder out", first.detail, which);
  }
}

/// One message for each kind of fault, however many probes have it.
void sum_up(Recording& recording, std::size_t server, const std::vector<Shelf>& shelves,
            const std::vector<std::vector<Outcome>>& outcomes) {
  std::map<Fault, std::pair<Outcome, std::vector<std::string_view>>> faults;
  for (std::size_t probe = 0; probe < outcomes.size(); ++probe) {
    const Outcome& outcome = outcomes[probe][server];
    if (outcome.fault == Fault::none) continue;
    faults.try_emplace(outcome.fault, outcome, std::vector<std::string_view>{})
        .first->second.second.push_back(recording.probes[probe].name);
  }
  const bool lacks_some = faults.erase(Fault::failed) > 0 || faults.contains(Fault::missing);
  std::vector<std::string> messages;
  for (const Shelf& shelf : shelves) {
    if (!shelf.marker || !(lacks_some || shelf.marker->outdated.empty())) continue;
    for (const std::string& message : shelf.marker->messages) {
      if (std::ranges::count(messages, message) == 0) messages.push_back(message);
    }
    faults.erase(Fault::missing);
  }
  for (const auto& [fault, cases] : faults) messages.push_back(explain(cases.first, cases.second));
  for (std::string& message : messages)
    recording.trouble.push_back({recording.servers[server], std::move(message)});
}

bool holds_captures(const fs::path& folder) {
  std::error_code error;
  for (fs::directory_iterator file{folder, error}; !error && file != fs::directory_iterator{};
       file.increment(error)) {
    if (file->path().extension() == extension || file->path().filename() == TroubleMarker::file_name)
      return true;
  }
  return error == std::errc::permission_denied;
}

}  // namespace

void save_captures(const std::string& folder, const Recording& recording) {
  std::error_code error;
  fs::create_directories(folder, error);
  if (error) throw Error(fmt::format("cannot make the folder {}: {}", folder, error.message()));
  std::vector<std::string> homes;
  homes.reserve(recording.servers.size());
  for (const std::string& server : recording.servers) homes.push_back(folder_of(folder, server) + '/');
  for_each_parallel(recording.probes.size(), workers_for(recording),
                    [&](std::size_t probe, std::size_t /*worker*/) {
                      const ProbeSummary summary{recording.probes[probe]};
                      const std::string file = file_of(recording.probes[probe]);
                      for (std::size_t server = 0; server < homes.size(); ++server) {
                        const Capture& capture = recording.captures[probe][server];
                        if (capture.samples.empty()) continue;
                        const std::string text = format_capture(summary, capture);
                        if (const std::string path = homes[server] + file; !file_holds(path, text))
                          write_file(path, text);
                      }
                    });
  mark_trouble(folder, recording);
}

Recording load_captures(const std::vector<std::string>& folders, std::vector<std::string> servers,
                        std::vector<Probe> probes) {
  Recording recording{.servers = std::move(servers), .probes = std::move(probes)};
  const std::size_t server_count = recording.servers.size();
  std::vector<std::vector<Shelf>> shelves(server_count);
  for (const std::string& folder : folders) {
    if (std::error_code error; !fs::is_directory(folder, error)) {
      recording.trouble.push_back({"", "there is no folder of captures at " + folder});
      continue;
    }
    for (std::size_t server = 0; server < server_count; ++server) {
      Shelf& shelf = shelves[server].emplace_back(Shelf{folder_of(folder, recording.servers[server])});
      try {
        shelf.marker = read_trouble_marker(shelf.folder);
      } catch (const Error& error) {
        shelf.marker = {.messages = {error.what()}};
      }
    }
  }

  recording.captures.assign(recording.probes.size(), std::vector<Capture>(server_count));
  std::vector outcomes(recording.probes.size(), std::vector<Outcome>(server_count));
  for_each_parallel(
      recording.probes.size(), workers_for(recording), [&](std::size_t index, std::size_t /*worker*/) {
        const Probe& probe = recording.probes[index];
        const std::string file = file_of(probe);
        const std::string expected = fingerprint(probe);
        for (std::size_t server = 0; server < server_count; ++server) {
          Capture& capture = recording.captures[index][server];
          outcomes[index][server] = load_capture(shelves[server], probe, file, expected, capture);
          if (outcomes[index][server].fault != Fault::none) capture = {};
        }
      });
  for (std::size_t server = 0; server < server_count; ++server)
    sum_up(recording, server, shelves[server], outcomes);
  return recording;
}

std::vector<std::string> stored_servers(const std::vector<std::string>& folders) {
  std::set<std::string> servers;
  for (const std::string& folder : folders) {
    std::error_code error;
    for (fs::directory_iterator item{folder, error}; !error && item != fs::directory_iterator{};
         item.increment(error)) {
      const std::string name = item->path().filename();
      if (!name.starts_with('.') && holds_captures(item->path())) servers.insert(from_file_name(name));
    }
  }
  return {servers.begin(), servers.end()};
}

}  // namespace wireprobe
