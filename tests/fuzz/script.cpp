// Any text is refused with an Error or read; what is read can be written, and reads back to the same probes.
#include "probe/script/script.hpp"

#include <cstdint>
#include <cstdlib>

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace wireprobe;
  const std::string_view text{reinterpret_cast<const char*>(data), size};
  // The keys `file` and `servers` must not make it read this machine's files.
  if (text.find('/') != std::string_view::npos) return -1;
  const std::string path = "/nonexistent/probes.yaml";
  Script script;
  try {
    script = parse_script(text, path);
  } catch (const Error& error) {
    if (!std::string_view{error.what()}.starts_with('/')) std::abort();
    return 0;
  }
  const Script again = parse_script(write_script(script, path), path);
  if (again.probes != script.probes || again.servers != script.servers || again.cases != script.cases)
    std::abort();
  return 0;
}
