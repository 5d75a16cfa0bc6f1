#include "probe/engine/link/inbox.hpp"

#include "probe/engine/system.hpp"

namespace wireprobe {
namespace {

constexpr std::size_t most_in_memory = std::size_t{2} << 20;

}  // namespace

void Inbox::append(std::string_view bytes) {
  if (bytes_.size() < most_in_memory) {
    bytes_ += bytes;
    return;
  }
  if (!spill_) spill_.reset(std::tmpfile());
  if (!spill_ || std::fwrite(bytes.data(), 1, bytes.size(), spill_.get()) != bytes.size()) {
    fail_to("keep a large reply in a temporary file");
  }
  spilled_ += bytes.size();
}

Bytes& Inbox::bytes() {
  if (!spill_) return bytes_;
  const std::size_t held = bytes_.size();
  bytes_.resize(held + spilled_);
  if (std::fseek(spill_.get(), 0, SEEK_SET) != 0 ||
      std::fread(bytes_.data() + held, 1, spilled_, spill_.get()) != spilled_) {
    fail_to("read a large reply from its temporary file");
  }
  spill_.reset();
  spilled_ = 0;
  return bytes_;
}

void Inbox::keep_start(std::size_t size) {
  spill_.reset();
  spilled_ = 0;
  bytes_.resize(size);
  bytes_.shrink_to_fit();
}

}  // namespace wireprobe
