#include "probe/cli/report_files.hpp"

#include <fmt/format.h>

#include <filesystem>
#include <fstream>
#include <set>

#include "probe/model/regex.hpp"

namespace wireprobe {
namespace {

namespace fs = std::filesystem;

struct ReportFile {
  std::string_view option;
  const std::string& path;
  std::string_view start;  ///< A pattern for how wireprobe begins such a file.
};

Bytes start_of(const std::string& path) {
  Bytes bytes(2048, '\0');
  std::ifstream file{path, std::ios::binary};
  bytes.resize(file.read(bytes.data(), std::ssize(bytes)).gcount());
  return bytes;
}

/// GitHub makes this file for each step of a job, and other commands may have added to it.
bool is_job_summary(const std::string& path) {
  const char* summary = std::getenv("GITHUB_STEP_SUMMARY");
  return summary != nullptr && path == summary;
}

}  // namespace

void check_report_files(const Options& options) {
  const ReportFile files[] = {
      {"--json", options.json, R"(^\{\s*"format": ?\d+,\s*"status":)"},
      {"--junit", options.junit, R"(<testsuites? name="wireprobe")"},
      {"--markdown", options.markdown, "^# wireprobe: "},
      {"--html", options.html, "<title>wireprobe: "},
      {"--pcap", options.pcap, R"((?s)^\n\r\r\n.{0,64}wireprobe)"},
  };
  std::set<fs::path> taken;
  for (const auto& [option, path, start] : files) {
    if (path.empty() || path == "-" || path.starts_with("/dev/std") || is_job_summary(path)) continue;
    std::error_code error;
    const bool is_file = fs::is_regular_file(path, error);
    if (!is_file && fs::exists(path, error)) continue;
    if (!taken.insert(fs::weakly_canonical(fs::absolute(path), error)).second) {
      throw Error(fmt::format("{} {}: another report goes to that file too", option, path));
    }
    const Bytes content = is_file ? start_of(path) : "";
    if (!content.empty() && !Regex{start}.search(content)) {
      throw Error(
          fmt::format("{0} {1} would overwrite a file that is not such a report. {0} takes the file to "
                      "write: name another, or remove that one",
                      option, path));
    }
  }
}

}  // namespace wireprobe
