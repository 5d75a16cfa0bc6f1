#include "probe/flows/roundtrip/filters.hpp"

#include <fmt/format.h>

#include <filesystem>
#include <mutex>
#include <sstream>

#include "probe/model/parallel.hpp"
#include "probe/model/regex.hpp"

namespace wireprobe {
namespace {

const std::string& command_of(const Codec& codec, Side side) {
  return side == Side::encoder ? codec.encode : codec.decode;
}

Bytes describe_failure(const CommandResult& result, Side side, Duration timeout) {
  if (result.exit && result.exit->succeeded()) return {};
  const Bytes how =
      result.exit ? result.exit->text()
                  : fmt::format("did not finish within {}, or flooded its output", format_duration(timeout));
  // A decoder's standard output is shown as what it decoded.
  constexpr std::size_t longest = 2000;
  Bytes printed = result.errors + (side == Side::encoder ? result.output.substr(0, longest) : "");
  printed.erase(printed.find_last_not_of(" \t\r\n") + 1);
  return printed.empty() ? how : how + "\n" + printed;
}

/// An interpreter whose script is missing exits as any failing program does, but names the file.
bool misses_its_script(const Command& command, const CommandResult& result) {
  static const Regex file_name(R"(^[\w./-]*\w\.[A-Za-z]\w*$)");
  std::istringstream words(command.text);
  for (std::string word; words >> word;) {
    const std::filesystem::path path = (std::filesystem::path(command.folder) / word).lexically_normal();
    std::error_code unreadable;
    if (file_name.search(word) && result.errors.find(path.filename()) != Bytes::npos &&
        !std::filesystem::exists(path, unreadable)) {
      return true;
    }
  }
  return false;
}

bool never_started(const Command& command, const CommandResult& result) {
  if (!result.exit || result.exit->succeeded()) return false;
  return result.exit->never_ran() || misses_its_script(command, result);
}

}  // namespace

void Filters::run(std::vector<Conversion> conversions) {
  std::vector<decltype(results_)::iterator> pending;
  for (Conversion& conversion : conversions) {
    if (const auto [entry, is_new] = results_.try_emplace(std::move(conversion)); is_new)
      pending.push_back(entry);
  }
  std::mutex mutex;
  for_each_parallel(pending.size(), options_.workers, [&](std::size_t item, std::size_t /*worker*/) {
    auto& [conversion, converted] = *pending[item];
    const Command command{.text = command_of(*conversion.codec, conversion.side),
                          .folder = conversion.codec->folder,
                          .input = conversion.input,
                          .timeout = options_.timeout};
    CommandResult result = engine_.run(command);
    converted.problem = describe_failure(result, conversion.side, options_.timeout);
    const bool started = !never_started(command, result);
    constexpr std::size_t kept_of_failure = 4096;
    converted.output =
        converted.problem.empty() ? std::move(result.output) : result.output.substr(0, kept_of_failure);

    const std::lock_guard lock(mutex);
    Bytes& obstacle =
        obstacles_.try_emplace({conversion.codec, conversion.side}, converted.problem).first->second;
    if (started) obstacle.clear();
    options_.on_progress(++commands_run_);
  });
}

std::vector<Trouble> Filters::trouble() const {
  std::vector<Trouble> trouble;
  for (const auto& [command, obstacle] : obstacles_) {
    const auto& [codec, side] = command;
    if (obstacle.empty()) continue;
    trouble.push_back({codec->name, fmt::format("its {} cannot be run: `{}` ended with {}", name_of(side),
                                                command_of(*codec, side), obstacle)});
  }
  return trouble;
}

}  // namespace wireprobe
