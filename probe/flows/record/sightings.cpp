#include "probe/flows/record/sightings.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>
#include <set>
#include <unordered_map>

#include "probe/engine/steps/client.hpp"
#include "probe/flows/record/words.hpp"
#include "probe/model/ascii.hpp"
#include "probe/model/regex.hpp"
#include "probe/model/text.hpp"
#include "probe/protocol/credentials.hpp"
#include "probe/protocol/values.hpp"

namespace wireprobe::recorder {
namespace {

constexpr std::size_t longest_value = 8192;
constexpr std::size_t longest_text = 256 * 1024;

bool is_binary_number(const Node& leaf) { return leaf.meaning && leaf.meaning->value; }

/// A binary number is taken as its bytes, since those are what is sent back.
Bytes text_of(const Node& leaf) { return is_binary_number(leaf) ? Bytes{leaf.raw()} : decoded(leaf); }

bool can_hold_a_value(const Node& node) {
  return node.is_leaf() && node.form != Node::Form::length && node.role != Node::Role::command &&
         node.span.size() <= longest_text && node.kind != Kind::encoding &&
         !(node.meaning && node.meaning->mask != 0) && !is_one_of(node.raw(), {"null", "true", "false"});
}

std::string word_before(std::string_view text, std::size_t offset) {
  constexpr std::size_t reach = 40;
  const std::size_t begin = offset - std::min(offset, reach);
  const std::vector<std::string> words = words_of(Span{begin, offset}.of(text));
  return words.empty() ? "" : words.back();
}

/// `text` is the field's. A binary number has no pieces.
void visit_pieces(Sighting& seen, std::string_view text, const std::function<bool(Sighting&)>& visit) {
  for_each_piece(text, [&](Span piece) {
    if (piece.size() > longest_value) return false;
    seen.piece = piece;
    seen.value = piece.of(text);
    seen.is_whole = piece.size() == text.size();
    seen.word_before = seen.is_whole ? "" : word_before(text, piece.begin);
    return visit(seen) || is_binary_number(*seen.field.node);
  });
}

/// The word before this one in a line of text.
std::string previous_word(const FoundField& field) {
  if (field.parent == nullptr || field.parent->form != Node::Form::words) return {};
  const std::string_view line = field.parent->raw();
  return word_before(line, field.node->span.begin - field.parent->span.begin);
}

std::string singular(std::string word) {
  if (word.ends_with("ies")) return word.replace(word.size() - 3, 3, "y");
  if (word.ends_with("sses") || word.ends_with("xes") || word.ends_with("ches"))
    return word.erase(word.size() - 2);
  if (word.ends_with('s') && !word.ends_with("ss")) word.pop_back();
  return word;
}

/// Where a message says nothing about what a field is.
bool is_filler(const std::string& word) {
  return names_a_handle(word) ||
         is_one_of(word, {"body", "query", "header", "path", "set", "data", "result", "params", "word", "get",
                          "post", "put", "patch", "create", "add", "new", "json"});
}

std::string last_noun(std::string_view text) {
  std::vector<std::string> words = words_of(text);
  std::erase_if(words, is_filler);
  if (words.empty()) return {};
  return is_one_of(words.back(), {"register", "signup", "login", "me"}) ? "user" : singular(words.back());
}

/// "TOKEN", "ORDER_ID".
std::string variable_for(const Sighting& heard) {
  constexpr std::size_t longest_word = 20;
  const std::vector<std::string> words = words_of(heard.label());
  const bool is_in_url = heard.field.name.ends_with(" path") && !heard.is_whole;
  std::string name = is_in_url ? "id" : words.empty() || words.back() == "word" ? "value" : words.back();
  if (name == "path") name = "location";  // A `command` would lose its PATH.
  if (name == "id" && !heard.noun().empty()) name = heard.noun().substr(0, longest_word) + "_id";
  return to_upper(name.substr(0, 2 * longest_word));
}

/// For bytes that are no text: so many of them, after the same two bytes or else at the same offset.
std::vector<std::string> binary_regexes(std::string_view bytes, Span value) {
  constexpr std::size_t most_repeats = 1000;  // RE2's limit
  if (value.size() > most_repeats) return {};
  std::vector<std::string> patterns;
  if (value.begin >= 2)
    patterns.push_back(
        fmt::format("(?s){}(.{{{}}})", Regex::quote(bytes.substr(value.begin - 2, 2)), value.size()));
  if (value.begin <= most_repeats)
    patterns.push_back(fmt::format("(?s)^.{{{}}}(.{{{}}})", value.begin, value.size()));
  return patterns;
}

std::vector<Save> candidate_saves(const Sighting& heard) {
  const Node& leaf = *heard.field.node;
  const auto any_word = [](std::string_view /*word*/) { return true; };
  std::vector<Save> saves;
  const bool has_name = !heard.is_bare() && leaf.naming != Node::Naming::absolute;
  if (has_name || leaf.source->decoded_source() != nullptr) {
    const auto regex = heard.is_whole ? "" : regex_for(text_of(leaf), heard.piece, any_word);
    if (regex && !heard.field.name.empty()) saves.push_back({.regex = *regex, .field = heard.field.name});
  }
  const std::size_t begin = text_span(leaf).begin;
  if (begin + heard.piece.end > leaf.span.end) return saves;
  const std::string_view bytes = heard.heard->entry->bytes;
  const Span wire = leaf.source->locate({begin + heard.piece.begin, begin + heard.piece.end});
  if (is_binary_number(leaf) || leaf.form == Node::Form::opaque || leaf.naming == Node::Naming::absolute) {
    for (std::string& regex : binary_regexes(bytes, wire)) saves.push_back({.regex = std::move(regex)});
  } else if (auto regex = regex_for(bytes, wire, any_word)) {
    saves.push_back({.regex = std::move(*regex)});
  }
  return saves;
}

}  // namespace

std::string Sighting::label() const {
  const std::string before = word_before.empty() ? previous_word(field) : word_before;
  return before.empty() ? field.name : field.name + ' ' + before;
}

bool Sighting::is_listed() const {
  static const Regex index{R"(\[\d+\])"};
  return index.search(field.name).has_value();
}

bool Sighting::is_bare() const {
  if (field.parent == nullptr || field.parent->form == Node::Form::words) return true;
  return field.parent == &field.message->root && field.parent->form == Node::Form::list;
}

std::string Sighting::noun() const {
  if (is_bare()) return {};
  const std::string own = last_noun(label());
  const Message* request = heard != nullptr ? field.message->request : field.message;
  return own.empty() && request != nullptr && request->summary.find('/') != Bytes::npos
             ? last_noun(request->summary)
             : own;
}

void for_each_sent(const History& history, std::size_t step, const SightingVisit& visit) {
  const History::StepView& view = history.steps()[step];
  for (const Message& request : view.requests) {
    if (request.root.form == Node::Form::opaque) continue;  // See shared_runs().
    for (FoundField& field : all_fields(request)) {
      const Node& leaf = *field.node;
      if (!can_hold_a_value(leaf)) continue;
      const Span text = text_span(leaf);
      const Span wire = leaf.source->locate(text);
      if (wire.of(history.sent(view.conversation)) != leaf.source->raw(text)) continue;
      Sighting seen{.step = step,
                    .conversation = view.conversation,
                    .field = std::move(field),
                    .is_whole = true,
                    .wire = wire};
      if (seen.coding = coding_of(leaf); seen.coding) {
        seen.value = decoded(leaf);
        if (visit(seen)) continue;
        seen.coding.reset();
      }
      visit_pieces(seen, leaf.source->raw(text), [&](Sighting& piece) {
        piece.wire = {wire.begin + piece.piece.begin, wire.begin + piece.piece.end};
        return visit(piece);
      });
    }
  }
}

void for_each_heard(const History& history, std::size_t step, const SightingVisit& visit) {
  for (const History::Heard& heard : history.steps()[step].heard) {
    for (const Message& reply : heard.reply->messages) {
      for (FoundField& field : all_fields(reply)) {
        if (!can_hold_a_value(*field.node)) continue;
        const Bytes text = text_of(*field.node);
        Sighting seen{
            .step = step, .conversation = heard.conversation, .field = std::move(field), .heard = &heard};
        visit_pieces(seen, text, visit);
      }
    }
  }
}

std::vector<std::pair<Sighting, Sighting>> shared_runs(const History& history, std::size_t session) {
  constexpr std::size_t width = 4;
  constexpr std::size_t reach = 1000;  // A save finds a run by its offset, which RE2 counts only so far.
  struct Origin {
    Sighting whole;  ///< With no message if the client said it first.
    std::size_t offset = 0;
  };
  const auto is_opaque = [](const Message& message) { return message.root.form == Node::Form::opaque; };
  std::unordered_map<std::string_view, Origin> origins;
  const auto note = [&](std::string_view bytes, const Sighting& whole) {
    for (std::size_t at = 0; at + width <= bytes.size(); ++at) {
      const std::string_view run = bytes.substr(at, width);
      if (std::set<char>(run.begin(), run.end()).size() == width && run.find('\0') == Bytes::npos)
        origins.try_emplace(run, Origin{whole, at});
    }
  };
  std::vector<std::pair<Sighting, Sighting>> runs;
  for (std::size_t step = history.sessions()[session].begin; step < history.sessions()[session].end; ++step) {
    const History::StepView& view = history.steps()[step];
    for (const Message& request : view.requests | std::views::filter(is_opaque)) {
      const std::string_view bytes = request.root.raw().substr(0, reach);
      for (std::size_t at = 0; at + width <= bytes.size(); ++at) {
        const auto origin = origins.find(bytes.substr(at, width));
        if (origin == origins.end() || origin->second.whole.heard == nullptr) continue;
        Sighting heard = origin->second.whole;
        const std::size_t begin = origin->second.offset;
        const std::string_view rest = bytes.substr(at);
        const std::size_t size =
            std::ranges::mismatch(rest, heard.field.node->raw().substr(begin)).in1 - rest.begin();
        heard.value = rest.substr(0, size);
        heard.piece = {begin, begin + size};
        const std::size_t wire = request.root.span.begin + at;
        runs.emplace_back(heard, Sighting{.step = step,
                                          .conversation = view.conversation,
                                          .value = heard.value,
                                          .wire = {wire, wire + size}});
        at += size - 1;
      }
      note(bytes, {});
    }
    for (const History::Heard& heard : view.heard) {
      for (const Message& reply : heard.reply->messages | std::views::filter(is_opaque))
        note(reply.root.raw().substr(0, reach), {.step = step,
                                                 .conversation = heard.conversation,
                                                 .field = {&reply, &reply.root},
                                                 .heard = &heard});
    }
  }
  return runs;
}

std::optional<Save> save_for(const Sighting& heard) {
  for (Save& save : candidate_saves(heard)) {
    if (saved_value(save, heard.heard->entry->bytes, heard.heard->reply) != heard.value) continue;
    save.name = variable_for(heard);
    return std::move(save);
  }
  return std::nullopt;
}

}  // namespace wireprobe::recorder
