// Any text is refused with an Error or read, and any bytes come back from a capture file as they went in.
#include <cstdint>
#include <cstdlib>

#include "probe/store/capture_format.hpp"
#include "probe/store/file_names.hpp"

namespace {

using namespace wireprobe;

void require_round_trip(const Capture& capture) {
  if (parse_capture(format_capture(ProbeSummary{Probe{}}, capture)).capture != capture) std::abort();
}

std::optional<Capture> try_to_parse(const std::string& text) {
  try {
    return parse_capture(text).capture;
  } catch (const Error&) {
    return std::nullopt;
  }
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  const std::string text{reinterpret_cast<const char*>(data), size};
  // The fuzzer cannot guess a checksum, so it gets a right one too.
  const std::string body = text.substr(0, text.rfind("\nend ")) + '\n';
  for (const std::string& file : {text, body + "end " + stable_hash(body) + '\n'}) {
    if (const auto capture = try_to_parse(file)) require_round_trip(*capture);
  }
  require_round_trip({{{.entries = {{.conn = text, .bytes = text, .died = text}}}}});
  const std::string file_name = to_file_name(text);
  if (file_name.find('/') != std::string::npos || to_file_name(from_file_name(file_name)) != file_name)
    std::abort();
  return 0;
}
