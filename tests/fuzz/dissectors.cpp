// Every dissector accounts for every byte, and any of its fields can be named, rewritten and removed.
// The input is one byte that picks the protocol, then a request and its reply with "~~" between them.
#include <cstdint>
#include <cstdlib>

#include "probe/protocol/conversation.hpp"
#include "probe/protocol/dissector.hpp"
#include "probe/protocol/rewrite.hpp"
#include "probe/protocol/values.hpp"

namespace {

using namespace wireprobe;

void check(const Dissection& dissection, std::size_t choice) {
  std::size_t done = 0;
  for (const Message& message : dissection.messages) {
    if (message.root.extent.begin != done) std::abort();
    done = message.root.extent.end;
    value_hash(message.root);
  }
  if (done != dissection.whole().bytes().size()) std::abort();
  if (dissection.messages.empty()) return;
  const auto fields = all_fields(dissection.messages[choice % dissection.messages.size()]);
  const FoundField& field = fields[choice % fields.size()];
  rewrite(field, encoded(*field.node, "other"));
  remove_field(field);
  if (!field.node->is_leaf()) insert_field(*field.message, *field.node, choice % 3, "other");
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  if (size == 0) return -1;
  const std::string_view text{reinterpret_cast<const char*>(data) + 1, size - 1};
  const std::size_t cut = text.find("~~");
  if (cut == std::string_view::npos) return -1;
  const auto protocols = own_protocols();
  const std::string_view protocol = data[0] % 16U < protocols.size() ? protocols[data[0] % 16]->name : "";
  const Bytes sent{text.substr(0, cut)};
  check(dissect_request(sent, protocol), size + data[0] / 16);
  check(dissect_reply(Bytes{text.substr(cut + 2)}, protocol, sent), size + data[0] / 16);
  return 0;
}
