#pragma once

#include <map>
#include <span>
#include <string>

#include "probe/model/probe.hpp"
#include "probe/script/keys.hpp"
#include "probe/script/yaml/writing.hpp"

namespace wireprobe {

struct HttpStep;

/// Writes the steps of one file, in its order. Headers that several requests share are written once, with
/// an anchor.
class StepWriter {
 public:
  /// `home` is the folder of the file.
  explicit StepWriter(std::string home) : home_(std::move(home)) {}

  /// Call it for all steps before the first write().
  void announce(std::span<const Step> steps);
  std::vector<std::string> write(std::span<const Step> steps, bool in_setup);

 private:
  struct SharedHeaders {
    std::size_t uses = 0;
    std::string anchor;  ///< Empty until they have been written.
  };

  void add_write(yaml::Mapping& out, const Step& step);
  void add_request(yaml::Mapping& out, const HttpStep& request);
  void add_part(yaml::Mapping& out, const Part& part) const;
  void add_list(yaml::Mapping& out, const keys::Key& key, const std::vector<Part>& parts) const;
  void add_content(yaml::Mapping& out, const keys::Key& key, const std::vector<Part>& parts) const;

  std::string home_;
  std::map<std::string, SharedHeaders> headers_;
  std::size_t anchors_ = 0;
};

/// Relative, so that a project can move, unless the two have only the root in common.
std::string path_from(const std::string& home, const std::string& path);
/// Adds the key `folder`, unless it is `home`.
void add_folder(yaml::Mapping& out, const std::string& folder, const std::string& home);

}  // namespace wireprobe
