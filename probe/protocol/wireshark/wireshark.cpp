#include "probe/protocol/wireshark/wireshark.hpp"

namespace wireprobe {
namespace {

[[noreturn]] void refuse(std::string_view name) { throw Error("unknown protocol \"" + Bytes(name) + "\""); }

std::unique_ptr<Dissector> open(const Dialogue& dialogue) { refuse(dialogue.protocol); }

}  // namespace

const Registration wireshark_protocol{.open = open, .check = refuse};

}  // namespace wireprobe
