#pragma once

#include <map>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "probe/model/basics.hpp"
#include "probe/model/server.hpp"

namespace wireprobe {

/// Collects words that the probes lack and that a server may know as a key, a command or an option.
class Words {
 public:
  /// `requests` is all that the probes send.
  explicit Words(std::string_view requests);

  /// Words count for more if they are a whole string literal, and if they stand near one that the probes use.
  void add_text(std::string_view text);
  /// The same, but only for whole strings.
  void add_executable(std::string_view bytes);
  void add_replies(std::string_view replies);

  /// Reads the server's `sources`, or else the source files that its command names, or else `program`.
  void add_server(const Server& server, const std::string& program);

  /// The most promising first. None is a secret, or likely to stop a server or make it reach another.
  std::vector<Bytes> best(std::size_t most, const Values& secrets) const;

 private:
  void add(std::string_view text, bool only_literals);
  void offer(std::string_view word, std::size_t cost);

  std::set<Bytes, std::less<>> used_;  ///< By the probes, in lower case.
  std::map<Bytes, std::size_t, std::less<>> costs_;
};

}  // namespace wireprobe
