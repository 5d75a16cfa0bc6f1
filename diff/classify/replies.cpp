#include "diff/classify/replies.hpp"

#include <fmt/format.h>

#include "diff/classify/align.hpp"
#include "diff/classify/endings.hpp"
#include "diff/classify/fields.hpp"
#include "diff/classify/reorder.hpp"
#include "probe/protocol/values.hpp"

namespace wireprobe::classify {
namespace {

using Indexes = std::vector<std::size_t>;

std::string_view outcome_word(const Message& message) {
  if (has_type(message)) return message.root.type;
  switch (message.outcome) {
    case Outcome::success: return "success";
    case Outcome::other: return "a message";
    case Outcome::failure: return "failure";
    case Outcome::interim: return "interim";
    case Outcome::malformed: break;
  }
  return "no status line";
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

/// What a label must add about the typed messages that only this reply has: ", with Ping Response" in a long
/// reply, or ": identifier rejected (2)" for a failure.
Bytes what_decides(const Sequence& unshared, const Sequence& all) {
  if (unshared.empty() || !has_type(*unshared.back())) return {};
  const Message& last = *unshared.back();
  if (!last.reason.empty()) return ": " + brief(last.reason);
  std::vector<Bytes> types;
  for (const Message* message : unshared) types.emplace_back(outcome_word(*message));
  return all.size() > 4 && unshared.size() <= 4 ? ", with " + summary(types) : "";
}

/// An extra message is a `reply` finding, and has no part in the order of the others.
Indexes shared_indexes(const Reordering& order, std::size_t at) {
  Indexes indexes = order.indexes[at];
  indexes.resize(order.shared[at]);
  return indexes;
}

class ReplyComparison {
 public:
  ReplyComparison(Judge& judge, const NamedNodes& named)
      : judge_(judge),
        named_(named),
        samples_(judge.site().samples),
        everyone_(indexes_below(samples_.size())) {}

  void run() {
    list_messages();
    const std::vector<Reordering> orders = restore_order();
    alignment_ = align(sequences_);
    const Partition classes = partition_by(everyone_, [&](std::size_t sample) {
      return std::tuple{alignment_.classes[sample], exit_failed(entry(sample)),
                        samples_[sample].reply->per_datagram};
    });
    Partition together = group_count(classes) > 1 ? judge_.rule(outcomes_point(classes)) : classes;
    for (const Reordering& order : orders) judge_order(order, together);
    for (const Indexes& alike : split(everyone_, together)) compare_endings(judge_, alike, classes);
    FieldWalk walk(judge_, named_);
    for (const Fields& column : alignment_.columns) walk.compare_messages(column);
    walk.finish();
    judge_the_rest();
  }

 private:
  const Entry& entry(std::size_t sample) const { return *samples_[sample].entry; }

  /// Leaves out those that `ignore: field` names whole.
  void list_messages() {
    std::vector<Bytes> hidden(samples_.size());
    Bytes rule;
    for (const std::size_t sample : everyone_) {
      Sequence& sequence = sequences_.emplace_back();
      for (const Message& message : samples_[sample].reply->messages) {
        if (named_.hides(message.root)) {
          rule = named_.hiding(message.root);
          hidden[sample] +=
              std::to_string(sequence.size()) + brief(message.root.source->raw(message.root.extent));
        } else {
          sequence.push_back(&message);
        }
      }
    }
    if (!rule.empty())
      judge_.set_aside(point_among(Kind::value, everyone_, partition_by(hidden, std::identity())), rule);
  }

  /// Replies to pipelined requests that differ in their values are more likely wrong than swapped.
  bool is_credible(const Reordering& order) const {
    const auto has_identity = [&](const Message* message) {
      return has_type(*message) || !message->id.empty() || !named_.unordering(*message).empty();
    };
    if (order.is_shuffled || std::ranges::any_of(sequences_[0], has_identity)) return true;
    const auto same_by = [&](auto key_of) {
      return std::ranges::all_of(sequences_, [&](const Sequence& own) {
        return std::ranges::equal(own, sequences_[0], {}, key_of, key_of);
      });
    };
    return same_by([](const Message* message) { return class_of(*message); }) &&
           !same_by([](const Message* message) { return sort_of(*message); });
  }

  std::vector<Reordering> restore_order() {
    if (std::ranges::all_of(sequences_, [](const Sequence& sequence) { return sequence.size() < 2; }))
      return {};
    as_sent_ = sequences_;
    Lists roots(sequences_.size());
    for (const std::size_t sample : everyone_) {
      for (const Message* message : sequences_[sample]) roots[sample].push_back(&message->root);
    }
    auto orders = reorderings(roots, judge_.sampling_of(everyone_), named_,
                              [&](const Reordering& order) { return is_credible(order); });
    for (const Reordering& order : orders) {
      for (std::size_t at = 0; at < order.lists.size(); ++at)
        sequences_[order.lists[at]] = permuted(as_sent_[order.lists[at]], order.indexes[at]);
    }
    return orders;
  }

  /// How a message counts in a signature: for a failure, with its reason.
  Bytes variant_of(const Message& message) const {
    if (message.outcome != Outcome::failure) return Bytes(outcome_word(message));
    return "failure " + Bytes(message.code.substr(0, 40)) + " " + judge_.gist(message.reason);
  }

  /// All samples are worded alike: "200, 200" against "200, 400", "1 message" against "5 messages", or "reply
  /// 4: success" against "reply 4: failure". `unshared` are the messages that some sample lacks.
  Bytes label_of(std::size_t sample, bool with_status, const Sequence& unshared) const {
    const auto& messages = samples_[sample].reply->messages;
    const auto word_of = [&](const Message& message) {
      return with_status && !message.status.empty() ? message.status : outcome_word(message);
    };
    const auto count_in = [&](std::size_t other) { return samples_[other].reply->messages.size(); };
    const auto is_listable = [&](std::size_t other) {
      const auto& own = samples_[other].reply->messages;
      const auto has_name = [](const Message& message) {
        return has_type(message) || !message.status.empty();
      };
      return own.size() <= 1 || (own.size() <= 4 && std::ranges::any_of(own, has_name));
    };
    Bytes label = messages.empty() ? "nothing" : "";
    if (messages.empty() || std::ranges::all_of(everyone_, is_listable)) {
      for (const Message& message : messages)
        label.append(label.empty() ? "" : ", ").append(word_of(message));
    } else if (all_alike(everyone_, count_in) && !unshared.empty()) {
      label = fmt::format("reply {}: {}", unshared.front() - messages.data() + 1, word_of(*unshared.front()));
    } else {
      label = count_of(messages.size(), "message");
    }
    if (entry(sample).datagrams.size() > 1)
      label += " in " + count_of(entry(sample).datagrams.size(), "datagram");
    return entry(sample).status ? label + ", " + ending_words(entry(sample)) : label;
  }

  Point outcomes_point(const Partition& classes) const {
    std::vector<Sequence> unshared(samples_.size());
    for (const Fields& column : alignment_.columns) {
      if (column.size() == samples_.size()) continue;
      for (const Field& root : column) unshared[root.sample].push_back(root.message);
    }
    for (Sequence& own : unshared)
      std::ranges::sort(own, {}, [](const Message* message) { return message->root.extent; });
    Point point = point_among(Kind::reply, everyone_, classes);
    point.whole_reply = true;
    for (const Indexes& alike : split(everyone_, classes)) {
      const bool same_status =
          all_alike(alike, [&](std::size_t sample) { return label_of(sample, true, unshared[sample]); });
      for (const std::size_t sample : alike) {
        Behaviour& behaviour = point.behaviours[sample];
        behaviour.label = label_of(sample, same_status, unshared[sample]) +
                          what_decides(unshared[sample], sequences_[sample]);
        std::vector<Bytes> variants;
        std::vector<Span> marks;
        for (const Message* message : unshared[sample]) {
          if (variants.size() < 64) variants.push_back(variant_of(*message));
          marks.push_back(message->root.extent);
        }
        if (unshared[sample].size() == 1) behaviour.wording = unshared[sample][0]->reason.substr(0, 200);
        behaviour.variant =
            summary(std::move(variants)) + (exit_failed(entry(sample)) ? ", exit failure" : "");
        const std::size_t size = entry(sample).bytes.size();
        if (marks.empty() && size > 0) marks = {{size, size}};
        behaviour.marks.on_wire = joined_spans(std::move(marks));
      }
    }
    return point;
  }

  /// The order of the messages that `unordered` does not name, as places in the common order.
  Indexes order_that_counts(const Reordering& order, std::size_t at) const {
    const Sequence& sent = as_sent_[order.lists[at]];
    Indexes places;
    for (const std::size_t index : shared_indexes(order, at)) {
      if (named_.unordering(*sent[index]).empty()) places.push_back(index);
    }
    auto ranks = indexes_below(places.size());
    std::ranges::sort(ranks, {}, [&](std::size_t rank) { return places[rank]; });
    return ranks;
  }

  /// Parts the samples in `together` that it tells apart.
  void judge_order(const Reordering& order, Partition& together) {
    Point point = point_among(Kind::message_order, order.lists, order.orders);
    point.whole_reply = true;
    point.has_many_choices = true;
    point.advice = [] { return Advice{rule_as_yaml("kind", name_of(Kind::message_order))}; };
    const auto members = indexes_below(order.lists.size());

    std::vector<Sequence> shared(members.size());
    for (const std::size_t at : members) {
      Indexes places = shared_indexes(order, at);
      std::ranges::sort(places);
      shared[at] = permuted(as_sent_[order.lists[at]], places);
    }
    const std::size_t places = std::ranges::min_element(shared, {}, &Sequence::size)->size();
    Bytes rule;
    std::vector<std::vector<Bytes>> variants(members.size());
    for (std::size_t place = 0; place < places; ++place) {
      const auto message_at = [&](std::size_t at) { return shared[at][place]; };
      if (all_alike(members, [&](std::size_t at) { return value_hash(message_at(at)->root); })) continue;
      for (const std::size_t at : members) {
        const Message& message = *message_at(at);
        Behaviour& behaviour = point.behaviours[at];
        if (behaviour.label.empty()) behaviour.label = shown_value(message.root) + " first";
        if (variants[at].size() < 2) variants[at].emplace_back(outcome_word(message));
        behaviour.variant = summary(variants[at]);
        behaviour.marks.on_wire.push_back(message.root.extent);
        if (rule.empty()) rule = named_.unordering(message);
      }
    }
    if (!rule.empty() && all_alike(members, [&](std::size_t at) { return order_that_counts(order, at); }))
      return judge_.set_aside(point, rule);
    const Partition parted = judge_.rule(point);
    Partition by_sample(samples_.size(), 0);
    for (const std::size_t at : members) by_sample[order.lists[at]] = parted[at];
    together = partition_by(
        everyone_, [&](std::size_t sample) { return std::pair{together[sample], by_sample[sample]}; });
  }

  /// The safety net of the whole reply: samples that nothing has told apart must have the same bytes.
  void judge_the_rest() {
    const auto source = [&](std::size_t sample) -> const Source& { return samples_[sample].reply->whole(); };
    for (const Indexes& alike :
         split_by(everyone_, [&](std::size_t sample) { return judge_.trail(sample); })) {
      if (all_alike(alike, [&](std::size_t sample) { return source(sample).bytes(); })) continue;
      // A length field counts what a name such as ${PORT} stood for.
      if (!all_alike(alike, [&](std::size_t sample) { return samples_[sample].transcript->widths; }))
        continue;
      Point point = point_among(Kind::bytes, alike, partition_by(alike, [&](std::size_t sample) {
                                  return brief(source(sample).blanked(source(sample).all()));
                                }));
      point.whole_reply = true;
      point.topic = "unexplained";
      for (Behaviour& behaviour : point.behaviours) {
        behaviour.label = brief(source(behaviour.sample).bytes());
        behaviour.marks.on_wire = {source(behaviour.sample).all()};
      }
      judge_.rule(point);
    }
  }

  Judge& judge_;
  const NamedNodes& named_;
  const std::vector<Sample>& samples_;
  const Indexes everyone_;
  std::vector<Sequence> as_sent_;
  std::vector<Sequence> sequences_;  ///< In one order, where they have the same messages in several.
  Alignment alignment_;
};

}  // namespace

void compare_replies(Judge& judge, const NamedNodes& named) { ReplyComparison(judge, named).run(); }

}  // namespace wireprobe::classify
