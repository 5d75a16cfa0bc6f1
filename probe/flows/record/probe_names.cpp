#include "probe/flows/record/probe_names.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <set>

#include "probe/flows/record/words.hpp"
#include "probe/model/regex.hpp"
#include "probe/model/text.hpp"
#include "probe/protocol/field_names.hpp"
#include "probe/protocol/values.hpp"

namespace wireprobe::recorder {
namespace {

using Words = std::vector<std::string>;

constexpr std::size_t usual_words = 3;
constexpr std::size_t most_words = 4;
constexpr std::size_t most_read = 200;

struct Topic {
  Words words;    ///< What a request asks for.
  Words details;  ///< What else might tell it from its equals: its failure, its values.
};

void add_words(Words& words, std::string_view text) {
  static const Regex word{"0x[0-9a-f]+|([A-Za-z][A-Za-z0-9]{0,15})[A-Za-z0-9]*"};
  text = text.substr(0, most_read);
  for (auto match = word.search(text); match; match = word.search(text, match->whole.end)) {
    std::string lower = to_lower(match->group.of(text));
    if (!lower.empty() && std::ranges::count(words, lower) == 0) words.push_back(std::move(lower));
  }
}

Topic topic_of(const Composer& composer, const History::StepView& view, const Message* reply) {
  const Message& request = view.requests.front();
  const Stencil& stencil = composer.stencil(view.conversation);
  const std::string_view sent = composer.history().sent(view.conversation);
  const std::vector<const Blank*> blanks = stencil.blanks_in(request.root.extent);
  const auto without_blanks = [&](Bytes text) {
    for (const Blank* blank : blanks) {
      const Bytes value = to_lower(blank->span.of(sent).substr(0, most_read / 10));
      // A summary may have cut the value short, so all up to the next blank or slash goes with its start.
      for (auto at = to_lower(text).find(value); at != Bytes::npos; at = to_lower(text).find(value))
        text.erase(at, text.find_first_of(" /", at + value.size()) - at);
    }
    return text;
  };
  Topic topic;
  add_words(topic.words, without_blanks(request.summary));
  if (reply != nullptr && reply->outcome == Outcome::failure)
    topic.details.push_back(reply->status.empty() ? "fails" : std::string{reply->status});
  Words values;
  for (const FoundField& field : all_fields(request)) {
    const Node& node = *field.node;
    const Span wire = node.source->locate(node.span);
    const auto is_within = [&](Span span) { return span.begin <= wire.begin && wire.end <= span.end; };
    if (!node.is_leaf() || node.form == Node::Form::opaque || values.size() > most_read) continue;
    if (field.name == "version" || field.name.starts_with("header ") ||
        std::ranges::any_of(request.boilerplate, is_within))
      continue;
    const bool touches_blank = std::ranges::any_of(blanks, [&](const Blank* blank) {
      return blank->span.begin < wire.end && wire.begin < blank->span.end;
    });
    // HTTP/2 can repeat a header by its number, far from the blank.
    const Bytes text = decoded(node);
    const bool holds_secret = std::ranges::any_of(
        composer.secrets(), [&](const Secret& secret) { return !places_of(secret.value, text).empty(); });
    if (!touches_blank && !holds_secret)
      add_words(values, node.meaning && !node.meaning->label.empty() ? node.meaning->label : text);
  }
  const bool says_enough = topic.words.size() > 1 || request.summary.find('/') != Bytes::npos;
  for (std::string& word : values) {
    if (std::ranges::count(topic.words, word) > 0) continue;
    (says_enough || topic.words.size() >= usual_words ? topic.details : topic.words)
        .push_back(std::move(word));
  }
  if (topic.words.size() > most_words)
    topic.words.erase(topic.words.begin() + 1, topic.words.end() - (most_words - 1));
  return topic;
}

std::vector<Topic> topics_of(const Composer& composer, Span sessions) {
  const History& history = composer.history();
  std::vector<Topic> topics;
  for (std::size_t step = history.sessions()[sessions.begin].begin;
       step < history.sessions()[sessions.end - 1].end; ++step) {
    const History::StepView& view = history.steps()[step];
    if (view.requests.empty()) continue;
    const auto heard = std::ranges::find(view.heard, view.conversation, &History::Heard::conversation);
    const Message* reply = heard == view.heard.end() || heard->reply->messages.empty()
                               ? nullptr
                               : &heard->reply->messages.front();
    Topic topic = topic_of(composer, view, reply);
    if (!topic.words.empty()) topics.push_back(std::move(topic));
  }
  return topics;
}

/// How many of the probes have each request, and each detail of that request.
class Census {
 public:
  void add(const std::vector<Topic>& topics) {
    std::set<Words> seen;
    for (const Topic& topic : topics) {
      seen.insert(topic.words);
      for (const std::string& detail : topic.details) seen.insert(with(topic.words, detail));
    }
    for (const Words& words : seen) ++counts_[words];
  }

  /// The topic's words, with its rarest detail if that helps; and how many probes share those.
  std::pair<std::size_t, Words> best_words(const Topic& topic) const {
    std::pair best{counts_.at(topic.words), topic.words};
    for (const std::string& detail : topic.details) {
      const Words longer = with(topic.words, detail);
      if (counts_.at(longer) < best.first) best = {counts_.at(longer), longer};
    }
    return best;
  }

  std::size_t count(const Words& words) const { return counts_.at(words); }

 private:
  static Words with(Words words, const std::string& detail) {
    words.push_back(detail);
    return words;
  }

  std::map<Words, std::size_t> counts_;
};

}  // namespace

std::vector<std::string> probe_names(const Composer& composer, const std::vector<Plan>& plans) {
  std::vector<std::vector<Topic>> topics;
  Census census;
  for (const Plan& plan : plans) census.add(topics.emplace_back(topics_of(composer, plan.own)));
  const auto commonness = [&](const Topic& topic) {
    return std::pair{census.best_words(topic).first, census.count(topic.words)};
  };
  const std::size_t digits =
      std::max<std::size_t>(2, std::to_string(composer.history().sessions().size()).size());
  std::vector<std::string> names;
  for (std::size_t index = 0; index < plans.size(); ++index) {
    const auto topic = std::ranges::min_element(topics[index], {}, commonness);
    const Words words = topic == topics[index].end() ? Words{"session"} : census.best_words(*topic).second;
    names.push_back(fmt::format("{:0{}}-{}", plans[index].own.begin + 1, digits, fmt::join(words, "-")));
  }
  return names;
}

}  // namespace wireprobe::recorder
