#include "probe/promote/guesses.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "probe/model/regex.hpp"
#include "probe/promote/locate.hpp"
#include "probe/report/view/wording.hpp"

namespace wireprobe {
namespace {

using Origin = Reading::Origin;

Condition as_it_is(Origin origin, const Sample& sample, std::string words) {
  Condition condition = equality({origin}, Reading{origin}(sample).pieces, "");
  condition.words = std::move(words);
  return condition;
}

Conditions ending_guesses(const Sample& right) {
  const std::string fate = right.state == "running" ? "keep running" : "end with " + right.state;
  const Condition runs{{Origin::state},
                       {"are", {"running"}},
                       right.state == "running" ? "the server to keep running" : "the server to end",
                       right.state == "running"};
  return {runs,
          as_it_is(Origin::state, right, "the server to " + fate),
          as_it_is(Origin::ending, right, fmt::format("that it {}", ending_words(right.entry.end))),
          {{Origin::ending}, {"are", {"open"}}, "the connection to end", false}};
}

Conditions timing_guesses(const Rivalry& rivalry) {
  const auto seconds = [](const Sample& sample) {
    return static_cast<double>(sample.entry.after.value_or(Duration{}).count()) / 1000;
  };
  const auto [first, last] = std::ranges::minmax_element(rivalry.right, {}, seconds);
  double least = seconds(*first) - std::max(1.0, seconds(*first) / 4);
  // A capture does not say when something came that took less than a second.
  double most = std::max(2.0, seconds(*last) + std::max(1.0, seconds(*last) / 4));
  for (const Sample& wrong : rivalry.wrong) {
    if (seconds(wrong) < seconds(*first)) least = std::max(least, (seconds(wrong) + seconds(*first)) / 2);
    if (seconds(wrong) > seconds(*last)) most = std::min(most, (seconds(wrong) + seconds(*last)) / 2);
  }
  least = std::max(0.0, std::round(least * 10) / 10);
  most = std::round(most * 10) / 10;
  return {{{Origin::delay},
           {"between", {least, most}},
           fmt::format("that to happen after {} to {} s", least, most)}};
}

/// Each part of `expect` and `save`, met or unmet as the right server has it.
Conditions expectation_guesses(const Rivalry& rivalry, const Step& step) {
  Samples all = rivalry.right;
  append(all, rivalry.wrong);
  Conditions conditions;
  const auto add = [&](std::optional<Reading> reading, Method predicate, const std::string& key,
                       const std::string& words) {
    const bool is_met = std::ranges::count(rivalry.right[0].entry.unmet, key) == 0;
    if (reading && (!is_met || !rivalry.wrong.empty()))
      conditions.push_back(
          {*reading, std::move(predicate), is_met ? words : "anything but " + words, is_met, {}, key});
  };
  const Expectation expect = step.expect.value_or(Expectation{});
  if (expect.text) add(Reading{}, {"are", {Filled{*expect.text}}}, "text", "exactly " + cite(*expect.text));
  if (expect.match)
    add(Reading{}, {"all_match", {Pattern{*expect.match}}}, "match", "a match for " + cite(*expect.match));
  if (expect.not_match)
    add(Reading{}, {"none_match", {Pattern{*expect.not_match}}}, "not",
        "no match for " + cite(*expect.not_match));
  if (expect.end)
    add(Reading{Origin::ending}, {"are", {Bytes{name_of(*expect.end)}}}, "end",
        fmt::format("that it {}", ending_words(*expect.end)));
  for (const auto& [field, value] : expect.fields)
    add(reading_by_name(all, field), {"are", {Filled{value}}}, "field " + field,
        fmt::format("{} to be {}", one_line(field), cite(value)));
  for (const Save& save : step.save)
    add(save.field.empty() ? Reading{} : reading_by_name(all, save.field),
        {"all_match", {Pattern{save.regex}}}, "save " + save.name, "something to save as " + save.name);
  return conditions;
}

/// What decides whether a message is a success: its verdict, or else the field that words its failure.
std::vector<Spot> verdicts_of(const Sample& sample, std::size_t index) {
  if (index >= sample.tree->messages.size()) return {};
  const Message& message = sample.tree->messages[index];
  std::vector<Spot> spots;
  if (const auto spot = message.verdict.size() > 0 ? spot_at(*sample.tree, message.verdict) : std::nullopt)
    spots.push_back(spot->span == spot->field.node->name ? Spot{spot->field, spot->field.node->span} : *spot);
  for (const FoundField& field : all_fields(message)) {
    const bool tells_failure = field.node->kind == Kind::error_code || field.node->kind == Kind::error_text;
    if (tells_failure && field.node->name.size() > 0 && spots.size() < 3)
      spots.push_back({field, field.node->span});
  }
  return spots;
}

/// About the outcome of the first message in which the servers' outcomes differ.
Conditions outcome_guesses(const Rivalry& rivalry) {
  const Sample& right = rivalry.right[0];
  const auto& own = right.tree->messages;
  const std::size_t index =
      std::ranges::mismatch(own, rivalry.wrong[0].tree->messages, {}, &Message::outcome, &Message::outcome)
          .in1 -
      own.begin();
  Conditions conditions;
  for (const Samples* side : {&rivalry.right, &rivalry.wrong}) {
    for (const Spot& spot : verdicts_of(side->front(), index)) {
      const bool is_named = !spot.field.name.empty() && spot.span == spot.field.node->span;
      const Rivalry field{rivalry.right, rivalry.wrong,
                          is_named ? one_line(spot.field.name) : "the sign of success or failure"};
      for (const Reading& reading : spot_readings(side->front(), spot, *side, Kind::value)) {
        // Which failure it is would be another finding.
        if (const Found code = reading(right).extract(R"(^(\d)\d\d$)"); !code.are()) {
          const bool fails = code.between(4, 5);
          conditions.push_back({reading,
                                {"all_match", {Pattern{"^" + code.pieces[0]}}},
                                fmt::format("{} to be {}xx", field.subject, code.pieces[0])});
          conditions.push_back(
              {reading,
               {"all_match", {Pattern{fails ? "^[45]" : "^[23]"}}},
               fmt::format("{} to be {}", field.subject, fails ? "a failure" : "a success")});
        }
        if (spot.text().size() <= 5 && !reading(right).are())
          conditions.push_back(equality(reading, reading(right).pieces, field.subject));
        if (reading(right).are() || reading(rivalry.wrong[0]).are())
          conditions.push_back(presence_guess(field, reading));
        conditions.push_back({reading,
                              {"none_match", {Pattern{"^" + Regex::quote(spot.text().substr(0, 1))}}},
                              fmt::format("{} not to be {}", field.subject, cite(spot.text()))});
      }
    }
  }
  return conditions;
}

Conditions reply_guesses(const Rivalry& rivalry) {
  const Sample& right = rivalry.right[0];
  if (right.entry.bytes.empty()) return {as_it_is(Origin::reply, right, "no reply")};
  Conditions counts = list_guesses({rivalry.right, rivalry.wrong, "the reply"}, {}, nullptr, false);
  if (rivalry.wrong.empty()) return counts;
  const Sample& wrong = rivalry.wrong[0];
  const auto failures = [](const Sample& sample) {
    return std::ranges::count(sample.tree->messages, Outcome::failure, &Message::outcome);
  };
  const bool is_about_number = !wrong.entry.bytes.empty() && failures(right) == failures(wrong) &&
                               right.tree->messages.size() != wrong.tree->messages.size();
  Conditions conditions = outcome_guesses(rivalry);
  if (wrong.entry.bytes.empty()) conditions.push_back({{}, {"are", {""}}, "a reply", false});
  conditions.insert(is_about_number ? conditions.begin() : conditions.end(), counts.begin(), counts.end());
  // Where a length is wrong, what follows the message is no message that could be counted.
  for (const Sample* whole : {&right, &wrong}) {
    for (const Reading& messages :
         whole->tree->messages.size() == 1 ? item_readings(*whole, {}, nullptr) : Readings{}) {
      const std::string words =
          fmt::format("the reply {}to be one whole message", whole == &right ? "" : "not ");
      conditions.push_back(
          {{}, {"among", {OtherReading{}}}, words, whole == &right, messages.then("nth", {0.0})});
    }
  }
  return conditions;
}

}  // namespace

Conditions guesses(const Rivalry& rivalry, Kind kind, const Step& step) {
  const Sample& right = rivalry.right[0];
  switch (kind) {
    case Kind::crash:
    case Kind::disconnect: {
      Conditions conditions = ending_guesses(right);
      if (kind == Kind::disconnect) std::ranges::rotate(conditions, conditions.begin() + 2);
      return conditions;
    }
    case Kind::hang: {
      Conditions conditions{
          as_it_is(Origin::pace, right,
                   right.timed_out ? "the step to run into its timeout" : "the step to finish in time")};
      if (step.until)
        conditions.insert(conditions.begin(),
                          {{},
                           {"all_match", {Pattern{*step.until}}},
                           (right.timed_out ? "no match for " : "a match for ") + cite(*step.until),
                           !right.timed_out});
      return conditions;
    }
    case Kind::timing: return timing_guesses(rivalry);
    case Kind::expectation: return expectation_guesses(rivalry, step);
    case Kind::silence:
    case Kind::ignored_key:
    case Kind::split:
    case Kind::reply: {
      // The exit status of a program on stdio is its last reply.
      Conditions conditions = reply_guesses(rivalry);
      if (right.entry.status || (!rivalry.wrong.empty() && rivalry.wrong[0].entry.status))
        conditions.push_back(ending_guesses(right)[1]);
      return conditions;
    }
    case Kind::message_order:
      return list_guesses({rivalry.right, rivalry.wrong, "the order of the messages"}, {}, nullptr, true);
    case Kind::unstable: return {};
    case Kind::error_code:
    case Kind::error_text:
    case Kind::value:
    case Kind::bytes:
    case Kind::number:
    case Kind::escape:
    case Kind::letter_case:
    case Kind::key_order:
    case Kind::whitespace:
    case Kind::line_ending:
    case Kind::encoding: break;
  }
  return rivalry.wrong.empty() ? Conditions{} : field_guesses(rivalry, kind);
}

}  // namespace wireprobe
