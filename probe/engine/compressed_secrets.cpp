#include "probe/engine/compressed_secrets.hpp"

#include "probe/protocol/conversation.hpp"
#include "probe/protocol/rewrite.hpp"

namespace wireprobe {
namespace {

Bytes masked(const Reply& reply, const Mask& secrets, const Widths& widths) {
  const std::string_view whole = reply.whole().bytes();
  Bytes bytes;
  for (const Message& message : reply.messages) {
    const Span extent = message.root.extent;
    const std::string_view content = message.body != message.coded_body ? message.body->bytes() : "";
    if (const Bytes clean = secrets.apply(Bytes{content}); clean != content) {
      const Bytes rewritten = rewrite(message, *message.body, message.body->all(), clean, widths);
      bytes += Span{extent.begin, rewritten.size() - (whole.size() - extent.end)}.of(rewritten);
    } else {
      bytes += extent.of(whole);
    }
  }
  return bytes;
}

}  // namespace

void mask_compressed_secrets(Probe probe, Transcript& transcript, const Mask& secrets) {
  probe.settings.protocol.clear();  // Whatever the script calls the replies, gzip stays readable.
  const Transcript original = transcript;
  ProbeDissector dissector{probe};
  for (Entry& entry : transcript.entries) {
    if (entry.bytes.empty() || !entry.datagrams.empty()) continue;
    entry.bytes = masked(dissector.replies(original, entry.step, entry.conn), secrets, transcript.widths);
  }
}

}  // namespace wireprobe
