#include "probe/protocol/text/text.hpp"

#include <algorithm>

#include "probe/model/ascii.hpp"
#include "probe/protocol/echoes.hpp"
#include "probe/protocol/text/edits.hpp"
#include "probe/protocol/text/lines.hpp"

namespace wireprobe {
namespace {

class TextDissector : public Dissector {
 public:
  std::optional<Message> read_request(Reader& reader, std::size_t from) override {
    if (!is_text(reader, from)) return std::nullopt;
    return read_command_line(reader, from, DataBlock::if_counted);
  }

  std::optional<Message> read_reply(Reader& reader, std::size_t from) override {
    if (!is_text(reader, from)) return std::nullopt;
    return read_reply_line(reader, from);
  }

  /// Its fields have no names, so its status, its first word or the command stands in.
  void name_reply(Message& reply, const Message* asked, const ReadContext& context) override {
    if (reply.outcome == Outcome::failure) return;
    const auto& words = reply.root.children;
    const std::string_view word = !reply.code.empty() ? reply.code : words.empty() ? "" : words[0].raw();
    // In lower case, or sent back, the first word of a request may as well be data.
    const bool has_verb = asked != nullptr && !asked->name.empty() && word != asked->name &&
                          asked->root.raw().starts_with(asked->name);
    if (has_verb) reply.fallback_name = asked->name;
    const bool is_name = !word.empty() && word.size() < 24 && std::ranges::none_of(word, is_digit);
    const bool is_own = !reply.code.empty() || (is_name && !echoes(word, context));
    reply.name = is_own ? Bytes(word) : reply.fallback_name;
  }

 private:
  /// Once a step's bytes have begun as text, an odd line does not end that.
  bool is_text(const Reader& reader, std::size_t from) {
    const std::pair place{reader.context.turn, reader.bytes.size()};
    if (text_in_ != place && reader.context.dialogue.protocol != "text" &&
        !looks_like_text(reader.bytes.substr(from))) {
      return false;
    }
    text_in_ = place;
    return true;
  }

  bool echoes(std::string_view word, const ReadContext& context) {
    if (!recent_ || recent_turn_ != context.turn) {
      recent_.emplace(context.probe, context.dialogue.turns[context.turn].step);
      recent_turn_ = context.turn;
    }
    return recent_->echoes(word);
  }

  std::optional<std::pair<std::size_t, std::size_t>> text_in_;  ///< A turn, and the end of its datagram.
  std::optional<RecentlySent> recent_;
  std::size_t recent_turn_ = 0;
};

}  // namespace

const Registration text_protocol{.name = "text",
                                 .title = "text",
                                 .open = open_dissector<TextDissector>,
                                 .recognisable = true,
                                 .framed = false,
                                 .edits = add_text_edits};

}  // namespace wireprobe
