#pragma once

#include <cstdio>
#include <memory>

#include "probe/model/basics.hpp"

namespace wireprobe {

/// The bytes that a connection has brought. Past a few megabytes they wait in a temporary file until they are
/// asked for, so that servers that flood side by side cost little memory.
class Inbox {
 public:
  void append(std::string_view bytes);
  std::size_t size() const { return bytes_.size() + spilled_; }
  Bytes& bytes();
  /// Keeps the first `size` bytes, which must be few, and frees the rest.
  void keep_start(std::size_t size);

 private:
  Bytes bytes_;
  std::unique_ptr<std::FILE, int (*)(std::FILE*)> spill_{nullptr, std::fclose};
  std::size_t spilled_ = 0;
};

}  // namespace wireprobe
