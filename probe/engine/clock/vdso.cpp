#include "probe/engine/clock/vdso.hpp"

#include <elf.h>
#include <fmt/format.h>
#include <sys/auxv.h>

#include <cstring>
#include <span>

#include "probe/engine/kernel/proc.hpp"

// The stub makes the real system call, because the vDSO's own code reads the time-stamp counter, which traps.
// 0xbf3 is skipping_clocks, and 0x77697265 is stub_marker.
asm(R"(
.pushsection .rodata
.balign 8
wireprobe_stub:
.Lwireprobe_offset:
  .quad 0
)"
#ifdef __x86_64__
    R"(
wireprobe_stub_clock_gettime:       # (edi: clock, rsi: timespec*)
  mov $228, %eax
  mov $0x77697265, %edx
wireprobe_stub_call:
  syscall
  xor %edx, %edx                    # so that the marker is not left for a later call
  test %eax, %eax
  jnz 1f
  cmp $11, %edi
  ja 1f
  mov $0xbf3, %ecx
  bt %edi, %ecx
  jnc 1f
  mov .Lwireprobe_offset(%rip), %rax
  add 8(%rsi), %rax
  mov $1000000000, %ecx
  div %rcx
  add %rax, (%rsi)
  mov %rdx, 8(%rsi)
  xor %eax, %eax
1:ret

wireprobe_stub_gettimeofday:        # (rdi: timeval* or null, rsi: timezone* or null)
  test %rsi, %rsi
  jz 1f
  movq $0, (%rsi)
1:xor %eax, %eax
  test %rdi, %rdi
  jz 2f
  mov %rdi, %rsi
  xor %edi, %edi
  call wireprobe_stub_clock_gettime
  imul $274877907, 8(%rsi), %rdx    # nanoseconds / 1000
  shr $38, %rdx
  mov %rdx, 8(%rsi)
2:ret

wireprobe_stub_time:                # (rdi: time_t* or null)
  push %rdi
  sub $16, %rsp
  xor %edi, %edi
  mov %rsp, %rsi
  call wireprobe_stub_clock_gettime
  pop %rax
  pop %rdx
  pop %rdi
  test %rdi, %rdi
  jz 1f
  mov %rax, (%rdi)
1:ret
)"
#else
    R"(
wireprobe_stub_clock_gettime:
wireprobe_stub_call:
wireprobe_stub_gettimeofday:
wireprobe_stub_time:
)"
#endif
    R"(
wireprobe_stub_end:
.popsection
)");

extern "C" {
[[gnu::visibility("hidden")]] extern const char wireprobe_stub[], wireprobe_stub_clock_gettime[],
    wireprobe_stub_call[], wireprobe_stub_gettimeofday[], wireprobe_stub_time[], wireprobe_stub_end[];
}

namespace wireprobe {
namespace {

static_assert(skipping_clocks == 0xbf3 && stub_marker == 0x77697265);

std::size_t place_in_stub(const char* label) {
  return reinterpret_cast<std::uintptr_t>(label) - reinterpret_cast<std::uintptr_t>(&wireprobe_stub[0]);
}

const char* replacement_for(std::string_view function) {
  if (function == "__vdso_clock_gettime") return wireprobe_stub_clock_gettime;
  if (function == "__vdso_gettimeofday") return wireprobe_stub_gettimeofday;
  return function == "__vdso_time" ? wireprobe_stub_time : nullptr;
}

/// The vDSO with the stub in it. Every process has the same one as we do.
struct Image {
  std::string bytes;
  std::size_t stub_at = 0;
};

Image make_image() {
  const auto* own = reinterpret_cast<const char*>(::getauxval(AT_SYSINFO_EHDR));  // NOLINT(*-int-to-ptr)
  if (own == nullptr) return {};
  const auto& header = *reinterpret_cast<const Elf64_Ehdr*>(own);
  const std::span sections{reinterpret_cast<const Elf64_Shdr*>(own + header.e_shoff), header.e_shnum};
  constexpr std::size_t page = 4096;
  Image image{{own, (header.e_shoff + sections.size_bytes() + page - 1) / page * page}};

  // The end of the last page is padding, or else section headers, which a running program does not read.
  const std::size_t stub_size = place_in_stub(wireprobe_stub_end);
  image.stub_at = (image.bytes.size() - stub_size) / sizeof(Nanos) * sizeof(Nanos);
  image.bytes.replace(image.stub_at, stub_size, wireprobe_stub, stub_size);

  for (const Elf64_Shdr& section : sections) {
    if (section.sh_type != SHT_DYNSYM) continue;
    const char* names = own + sections[section.sh_link].sh_offset;
    const auto* symbols = reinterpret_cast<const Elf64_Sym*>(own + section.sh_offset);
    for (const Elf64_Sym& symbol : std::span{symbols, section.sh_size / sizeof(Elf64_Sym)}) {
      const char* replacement = replacement_for(names + symbol.st_name);
      if (replacement == nullptr) continue;
      constexpr char jump = '\xe9';
      const std::int32_t distance = image.stub_at + place_in_stub(replacement) - (symbol.st_value + 5);
      image.bytes[symbol.st_value] = jump;
      std::memcpy(&image.bytes[symbol.st_value + 1], &distance, sizeof distance);
    }
  }
  return image;
}

const Image& image() {
  static const Image once = make_image();
  return once;
}

}  // namespace

Vdso::Vdso(pid_t process)
    : memory_(::open(fmt::format("/proc/{}/mem", process).c_str(), O_WRONLY | O_CLOEXEC)) {
  const std::string vector = ProcFile{fmt::format("/proc/{}/auxv", process)}.read().value_or("");
  for (std::size_t at = 0; at + sizeof(Elf64_auxv_t) <= vector.size(); at += sizeof(Elf64_auxv_t)) {
    Elf64_auxv_t entry{};
    std::memcpy(&entry, &vector[at], sizeof entry);
    if (entry.a_type == AT_SYSINFO_EHDR) address_ = entry.a_un.a_val;
  }
}

bool Vdso::install_stub(Nanos offset) {
  return write(0, image().bytes) && (offset == Nanos{} || set_offset(offset));
}

bool Vdso::set_offset(Nanos offset) {
  return write(image().stub_at, {reinterpret_cast<const char*>(&offset), sizeof offset});
}

std::uint64_t Vdso::call_instruction() const {
  return address_ + image().stub_at + place_in_stub(wireprobe_stub_call);
}

bool Vdso::write(std::size_t at, std::string_view bytes) {
  return address_ != 0 &&
         ::pwrite(memory_.get(), bytes.data(), bytes.size(), address_ + at) == std::ssize(bytes);
}

}  // namespace wireprobe
