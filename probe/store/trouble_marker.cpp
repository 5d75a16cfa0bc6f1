#include "probe/store/trouble_marker.hpp"

#include <filesystem>
#include <sstream>

#include "probe/model/text.hpp"
#include "probe/store/files.hpp"
#include "probe/store/folder_lock.hpp"

namespace wireprobe {
namespace {

constexpr std::string_view message_tag = "trouble ";
constexpr std::string_view outdated_tag = "outdated ";

std::string marker_path(const std::string& server_folder) {
  return server_folder + '/' + std::string{TroubleMarker::file_name};
}

}  // namespace

std::optional<TroubleMarker> read_trouble_marker(const std::string& server_folder) {
  std::optional<Bytes> text = read_file_if_present(marker_path(server_folder));
  if (!text) return std::nullopt;
  std::erase(*text, '\r');
  TroubleMarker marker;
  std::istringstream lines{*text};
  for (std::string line; std::getline(lines, line);) {
    if (line.starts_with(outdated_tag)) marker.outdated.insert(line.substr(outdated_tag.size()));
    if (line.starts_with(message_tag))
      marker.messages.push_back(unescape(line.substr(message_tag.size())).value_or(line));
  }
  if (marker.messages.empty()) marker.messages.emplace_back("its last run failed");
  return marker;
}

void update_trouble_marker(const std::string& server_folder, const std::vector<std::string>& messages,
                           const std::vector<std::string>& renewed, const std::vector<std::string>& failed) {
  const FolderLock lock{server_folder};
  std::optional<TroubleMarker> earlier = read_trouble_marker(server_folder);
  if (messages.empty() && (!earlier || renewed.empty())) return;

  TroubleMarker marker = std::move(earlier).value_or(TroubleMarker{});
  if (!messages.empty()) marker.messages = messages;
  for (const std::string& file : renewed) marker.outdated.erase(file);
  marker.outdated.insert(failed.begin(), failed.end());
  std::error_code error;
  std::erase_if(marker.outdated, [&](const std::string& file) {
    return !std::filesystem::exists(server_folder + '/' + file, error);
  });

  const std::string path = marker_path(server_folder);
  if (messages.empty() && marker.outdated.empty()) {
    std::filesystem::remove(path, error);
    if (error) throw Error("cannot remove " + path + ": " + error.message());
    return;
  }
  std::string text;
  for (const std::string& message : marker.messages) text.append(message_tag).append(escape(message)) += '\n';
  for (const std::string& file : marker.outdated) text.append(outdated_tag).append(file) += '\n';
  write_file(path, text);
}

}  // namespace wireprobe
