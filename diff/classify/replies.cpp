#include "diff/classify/replies.hpp"

#include "diff/classify/align.hpp"
#include "probe/model/ascii.hpp"
#include "probe/protocol/values.hpp"

namespace wireprobe {
namespace {

using Voices = std::vector<std::size_t>;

std::string_view outcome_word(const Message& message) {
  return names("success", "a message", "failure", "interim",
               "no status line")[static_cast<std::size_t>(message.outcome)];
}

/// Of the same word twice in a row, one is kept, and only the first few at all.
Bytes summary(std::vector<Bytes> words) {
  words.erase(std::unique(words.begin(), words.end()), words.end());
  Bytes text;
  for (std::size_t index = 0; index < std::min<std::size_t>(words.size(), 4); ++index) {
    text.append(index > 0 ? ", " : "").append(words[index]);
  }
  return words.empty() ? "nothing" : text;
}

class ReplyComparison {
 public:
  explicit ReplyComparison(Judge& judge)
      : judge_(judge), site_(judge.site()), alignment_(align(site_.voices)) {}

  void run() {
    const Voices everyone = indexes_below(site_.voices.size());
    const Partition classes = partition_by(everyone, [&](std::size_t voice) {
      return std::tuple{alignment_.classes[voice], exit_failed(voice),
                        site_.voices[voice].reply->per_datagram};
    });
    if (group_count(classes) > 1) judge_outcomes(classes);
    for (const Voices& alike : split(everyone, classes)) {
      for (const Voices& in_order : judge_order(alike)) judge_endings(in_order);
    }
    FieldWalk walk(judge_);
    for (std::size_t index = 0; index < alignment_.columns.size(); ++index) {
      walk.compare_messages(alignment_.columns[index], index, alignment_.columns.size());
    }
    walk.finish();
    judge_the_rest(everyone);
  }

 private:
  const Entry& entry(std::size_t voice) const { return *site_.voices[voice].entry; }
  bool exit_failed(std::size_t voice) const { return entry(voice).status.value_or(0) != 0; }

  Point point_among(Kind kind, const Voices& voices, const Partition& groups) const {
    Point point{.kind = kind};
    for (std::size_t index = 0; index < voices.size(); ++index)
      point.stances.push_back({voices[index], groups[index]});
    return point;
  }

  /// How a message counts in a signature: for a failure, with its reason.
  Bytes variant_of(const Message& message) const {
    if (message.outcome != Outcome::failure) return Bytes(outcome_word(message));
    return "failure " + Bytes(message.code.substr(0, 40)) + " " + site_.requests.gist(message.reason);
  }

  Bytes label_of(std::size_t voice, bool with_codes) const {
    const auto& messages = site_.voices[voice].reply->messages;
    std::vector<Bytes> words;
    words.reserve(messages.size());
    for (const Message& message : messages) {
      const bool has_status = message.format != Protocol::json && whole_number(message.code);
      words.emplace_back(with_codes && has_status ? message.code : outcome_word(message));
    }
    const bool is_listed = words.size() <= 4 && std::ranges::adjacent_find(words) == words.end();
    Bytes label = is_listed ? summary(words) : count_of(words.size(), "message");
    if (entry(voice).datagrams.size() > 1)
      label += " in " + count_of(entry(voice).datagrams.size(), "datagram");
    return entry(voice).status ? label + ", " + ending_words(entry(voice)) : label;
  }

  void judge_outcomes(const Partition& classes) {
    const Voices everyone = indexes_below(site_.voices.size());
    std::vector<std::vector<const Message*>> unshared(everyone.size());
    for (const Shares& column : alignment_.columns) {
      if (column.size() == everyone.size()) continue;
      for (const Share& share : column) unshared[share.voice].push_back(share.message);
    }
    Point point = point_among(Kind::reply, everyone, classes);
    point.whole_reply = true;
    for (const Voices& alike : split(everyone, classes)) {
      const bool same_codes = all_alike(alike, [&](std::size_t voice) { return label_of(voice, true); });
      for (const std::size_t voice : alike) {
        Stance& stance = point.stances[voice];
        stance.label = label_of(voice, same_codes);
        std::ranges::sort(unshared[voice]);
        std::vector<Bytes> variants;
        for (const Message* message : unshared[voice]) {
          if (variants.size() < 64) variants.push_back(variant_of(*message));
          stance.marks.push_back(message->root.extent);
        }
        if (unshared[voice].size() == 1) stance.wording = unshared[voice][0]->reason.substr(0, 200);
        stance.variant = summary(std::move(variants)) + (exit_failed(voice) ? ", exit failure" : "");
        stance.marks = joined_spans(std::move(stance.marks));
        const std::size_t size = entry(voice).bytes.size();
        if (stance.marks.empty() && size > 0) stance.marks = {{size, size}};
      }
    }
    judge_.rule(point);
  }

  /// Returns the voices that are left together.
  std::vector<Voices> judge_order(const Voices& voices) {
    const auto order_of = [&](std::size_t voice) {
      std::vector<std::size_t> order;
      for (const Message* message : alignment_.sequences[voice])
        order.push_back(message - site_.voices[voice].reply->messages.data());
      return order;
    };
    if (alignment_.sequences[voices[0]].size() < 2) return {voices};
    const Partition orders = partition_by(voices, order_of);
    if (group_count(orders) < 2) return {voices};
    Point point = point_among(Kind::message_order, voices, orders);
    point.whole_reply = true;
    std::vector<std::vector<Bytes>> variants(voices.size());
    for (std::size_t place = 0; place < alignment_.sequences[voices[0]].size(); ++place) {
      const auto message_at = [&](std::size_t voice) { return &site_.voices[voice].reply->messages[place]; };
      const auto stays = [&](std::size_t voice) {
        return alignment_.sequences[voice][place] == message_at(voice);
      };
      if (std::ranges::all_of(voices, stays)) continue;
      for (std::size_t index = 0; index < voices.size(); ++index) {
        const Message& message = *message_at(voices[index]);
        Stance& stance = point.stances[index];
        if (stance.marks.empty()) stance.label = brief(message.root.raw()) + " first";
        if (variants[index].size() < 2) variants[index].emplace_back(outcome_word(message));
        stance.variant = summary(variants[index]);
        stance.marks.push_back(message.root.extent);
      }
    }
    judge_.rule(point);
    return judge_.ignores(Kind::message_order) ? std::vector<Voices>{voices} : split(voices, orders);
  }

  void judge_endings(const Voices& voices) {
    const auto judge_by = [&](Kind kind, const Voices& among, auto key_of) {
      if (all_alike(among, key_of)) return;
      Point point = point_among(kind, among, partition_by(among, key_of));
      const auto& messages = alignment_.sequences[among[0]];
      const bool failed = !messages.empty() && messages.back()->outcome == Outcome::failure;
      point.topic = messages.empty() ? "after nothing" : failed ? "after a failure" : "after a reply";
      if (kind == Kind::error_code) point.topic = point.subject = "exit status";
      for (Stance& stance : point.stances) stance.variant = stance.label = ending_words(entry(stance.voice));
      judge_.rule(point);
    };
    judge_by(Kind::disconnect, voices,
             [&](std::size_t voice) { return std::pair{entry(voice).end, entry(voice).status.has_value()}; });
    if (exit_failed(voices[0]))
      judge_by(Kind::error_code, voices, [&](std::size_t voice) { return entry(voice).status; });
  }

  /// The safety net: voices that nothing has told apart must have the same bytes.
  void judge_the_rest(const Voices& everyone) {
    const auto source = [&](std::size_t voice) -> const Source& {
      return site_.voices[voice].reply->whole();
    };
    for (const Voices& alike : split_by(everyone, [&](std::size_t voice) { return judge_.trail(voice); })) {
      if (all_alike(alike, [&](std::size_t voice) { return source(voice).bytes(); })) continue;
      // A length field counts what a name such as ${PORT} stood for.
      if (!all_alike(alike, [&](std::size_t voice) { return *site_.voices[voice].widths; })) continue;
      Point point = point_among(Kind::bytes, alike, partition_by(alike, [&](std::size_t voice) {
                                  return brief(source(voice).blanked(source(voice).all()));
                                }));
      point.whole_reply = true;
      point.topic = "unexplained";
      for (Stance& stance : point.stances) {
        stance.label = brief(source(stance.voice).bytes());
        stance.marks = {source(stance.voice).all()};
      }
      judge_.rule(point);
    }
  }

  Judge& judge_;
  const Site& site_;
  Alignment alignment_;
};

}  // namespace

Bytes ending_words(const Entry& entry) {
  if (entry.status) return "exits with status " + std::to_string(*entry.status);
  const auto words = names("stays open", "closes", "resets", "refuses", "closed by the script",
                           "closes without close_notify");
  return Bytes(words[static_cast<std::size_t>(entry.end)]);
}

void compare_replies(Judge& judge) { ReplyComparison(judge).run(); }

}  // namespace wireprobe
