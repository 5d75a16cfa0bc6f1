#include "probe/engine/leftovers.hpp"

#include <fmt/format.h>
#include <sys/shm.h>

#include <algorithm>
#include <fstream>

#include "probe/engine/kernel/proc.hpp"

namespace wireprobe {
namespace {

namespace fs = std::filesystem;

std::vector<pid_t> processes_below(pid_t ancestor) {
  std::vector<pid_t> found{ancestor};
  for (std::size_t next = 0; next < found.size(); ++next) {
    const std::string tasks = fmt::format("/proc/{}/task", found[next]);
    for (const int thread : ProcFile{tasks}.list().value_or(std::vector<int>{})) {
      ProcFile children{fmt::format("{}/{}/children", tasks, thread)};
      std::ranges::copy(numbers_in(children.read().value_or("")), std::back_inserter(found));
    }
  }
  found.erase(found.begin());
  return found;
}

std::vector<fs::path> shared_memory_files() {
  std::error_code error;
  std::vector<fs::path> files{fs::directory_iterator{"/dev/shm", error}, {}};
  std::ranges::sort(files);
  return files;
}

}  // namespace

void Leftovers::begin() { files_before_ = shared_memory_files(); }

void Leftovers::collect() {
  std::vector<fs::path> new_files;
  std::ranges::set_difference(shared_memory_files(), files_before_, std::back_inserter(new_files));
  shm_info usage{};
  const int last_slot = ::shmctl(0, SHM_INFO, reinterpret_cast<shmid_ds*>(&usage));
  if (new_files.empty() && usage.used_ids == 0) return;

  const std::vector<pid_t> ours = processes_below(::getpid());
  for (int slot = 0; slot <= last_slot; ++slot) {
    shmid_ds segment{};
    const int id = ::shmctl(slot, SHM_STAT, &segment);
    if (id >= 0 && std::ranges::count(ours, segment.shm_cpid) > 0) segments_.push_back(id);
  }
  for (std::size_t index = 0; index < ours.size() && !new_files.empty(); ++index) {
    std::ifstream maps{fmt::format("/proc/{}/maps", ours[index])};
    for (std::string line; std::getline(maps, line);) {
      const fs::path mapped = line.substr(std::min(line.find('/'), line.size()));
      if (std::erase(new_files, mapped) > 0) files_.push_back(mapped);
    }
  }
}

void Leftovers::remove() {
  for (const int id : std::exchange(segments_, {})) ::shmctl(id, IPC_RMID, nullptr);
  for (const fs::path& file : std::exchange(files_, {})) ::unlink(file.c_str());
}

std::size_t memory_below(pid_t ancestor) {
  std::size_t pages = 0;
  if (ancestor == 0) return 0;
  for (const pid_t process : processes_below(ancestor)) {
    std::size_t mapped = 0;
    std::size_t resident = 0;
    std::ifstream{fmt::format("/proc/{}/statm", process)} >> mapped >> resident;
    pages += resident;
  }
  return pages * ::getpagesize();
}

}  // namespace wireprobe
