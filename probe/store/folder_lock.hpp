#pragma once

#include <string>

namespace wireprobe {

/// Makes other wireprobe processes that lock this folder wait, so that a file in it can be read, changed and
/// written back. A folder that cannot be opened is not locked: writing to it then fails with the reason.
class FolderLock {
 public:
  explicit FolderLock(const std::string& folder);
  FolderLock(const FolderLock&) = delete;
  FolderLock& operator=(const FolderLock&) = delete;
  ~FolderLock();

 private:
  int descriptor_;
};

}  // namespace wireprobe
