#include "probe/protocol/http/http.hpp"

#include "probe/protocol/http/edits.hpp"
#include "probe/protocol/http/request.hpp"
#include "probe/protocol/http/response.hpp"

namespace wireprobe {
namespace {

using State = BodyFraming::State;

class HttpDissector : public Dissector {
 public:
  std::optional<Message> read_request(Reader& reader, std::size_t from) override {
    return named(read_http_request(reader, from));
  }

  std::optional<Message> read_reply(Reader& reader, std::size_t from) override {
    if (auto response = read_http_response(reader, from))
      return named(take(std::move(*response), reader.context));
    if (has_left_http_ || !(has_responded_ || reader.context.expects("http"))) return std::nullopt;
    if (auto more = read_more_body(reader, from)) return named(std::move(more));
    Message malformed = opaque_message(reader, {from, reader.bytes.size()});
    malformed.outcome = Outcome::malformed;
    return malformed;
  }

 private:
  /// `protocol: websocket` uses this dissector too.
  static std::optional<Message> named(std::optional<Message> message) {
    if (message) {
      message->protocol = http_protocol.name;
      message->title = http_protocol.title;
    }
    return message;
  }

  Message take(HttpResponse response, const ReadContext& context) {
    has_responded_ = true;
    const bool opens_tunnel =
        method_of(context.awaited) == "CONNECT" && response.message.outcome == Outcome::success;
    has_left_http_ = opens_tunnel || !response.message.switches_to.empty();
    state_ = response.state;
    missing_ = response.missing;
    format_ = std::move(response.format);
    // The rest of a compressed stream cannot be read without its start.
    format_.coding.clear();
    return std::move(response.message);
  }

  /// A body that goes on in a later step, as a stream of events does.
  std::optional<Message> read_more_body(const Reader& reader, std::size_t from) {
    auto framing = frame_more(reader, from);
    if (!framing) return std::nullopt;
    state_ = framing->state;
    missing_ = framing->missing;
    Message more{.root = reader.node(Node::Form::parts, {from, from}), .unprompted = true};
    more.root.type = "more of an HTTP body";
    add_body(reader, std::move(*framing), format_, more);
    return more;
  }

  std::optional<BodyFraming> frame_more(const Reader& reader, std::size_t from) const {
    switch (state_) {
      case State::more_chunks: return frame_chunks(reader, from);
      case State::too_short: return BodyFraming::counted(reader, {from, reader.skip(from, missing_)});
      case State::until_close: return BodyFraming::the_rest(reader, from, State::until_close);
      case State::whole:
      case State::broken_chunks: break;
    }
    return std::nullopt;
  }

  bool has_responded_ = false;
  bool has_left_http_ = false;
  State state_ = State::whole;  ///< Of the last body.
  std::size_t missing_ = 0;
  BodyFormat format_;
};

}  // namespace

const Registration http_protocol{.name = "http",
                                 .title = "HTTP",
                                 .open = open_dissector<HttpDissector>,
                                 .recognisable = true,
                                 .promises_replies = true,
                                 .falls_back_on_text = true,
                                 .edits = add_http_edits};

}  // namespace wireprobe
