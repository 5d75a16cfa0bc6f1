#include "diff/classify/fields.hpp"
#include "probe/model/ascii.hpp"
#include "probe/protocol/values.hpp"

namespace wireprobe {
namespace {

/// A key that is data rather than part of the protocol: one of very many, or not a name.
bool is_data(const Node& member, const Node& parent) {
  if (parent.form != Node::Form::members || member.key.empty() || is_letter(member.key[0])) return false;
  if (parent.children.size() > 64) return true;
  if (!member.key.starts_with('[')) return false;
  const std::string_view name = std::string_view(member.key).substr(2, member.key.size() - 4);
  return name.empty() || is_digit(name[0]) || !std::ranges::all_of(name, [](char byte) {
           return is_alphanumeric(byte) || std::string_view("-_.$@").find(byte) != Bytes::npos;
         });
}

}  // namespace

/// RESP and text have no names for their fields, so the command or the line's first word stands in.
Bytes FieldWalk::message_name() const {
  const Message& message = *roots_->front().message;
  const Site& site = judge_.site();
  if (message.outcome == Outcome::failure) return {};
  if (message.format == Protocol::resp) return site.requests.verb(site.conn, index_, count_);
  if (message.format != Protocol::text) return {};
  const auto first_word = [](const Share& root) {
    if (!root.message->code.empty()) return root.message->code;
    return root.node->children.empty() ? std::string_view() : root.node->children[0].raw();
  };
  const std::string_view word = first_word(roots_->front());
  const bool is_name = !word.empty() && word.size() < 24 && std::ranges::none_of(word, is_digit);
  const bool is_shared = all_alike(*roots_, first_word);
  if (is_shared && (!message.code.empty() || (is_name && !site.requests.echoes(word)))) return Bytes(word);
  const Bytes verb = site.requests.verb(site.conn, index_, count_);
  const auto& parts = site.probe.steps[site.step].parts;
  // In lower case, or sent back, the first word of a request may as well be data.
  return !parts.empty() && parts[0].bytes.starts_with(verb) && word != verb ? verb : Bytes();
}

Bytes FieldWalk::path(bool general) const {
  Bytes path = message_name();
  for (const auto& [node, parent, index] : path_) {
    Bytes step = general && is_data(*node, *parent) ? "[*]" : brief(node->key);
    if (parent->form == Node::Form::list && parent->type != "status") {
      step = general ? "[]" : "[" + std::to_string(index) + "]";
    } else if (parent->form == Node::Form::words) {
      step = "word " + std::to_string(std::min<std::size_t>(index + 1, general ? 9 : index + 1));
    }
    if (!path.empty() && !step.empty() && is_letter(step[0])) path += ' ';
    path += step;
  }
  if (path.starts_with(' ')) path.erase(0, 1);
  const bool is_json = roots_->front().message->format == Protocol::json;
  return is_json && !path_.empty() && !path.starts_with('.') ? "." + path : path;
}

std::optional<Preset> FieldWalk::hidden_by() const {
  for (const PathStep& step : path_) {
    if (step.node->hidden_by) return step.node->hidden_by;
  }
  return std::nullopt;
}

Point FieldWalk::point_here(Kind kind, const Shares& shares, const Partition& groups) const {
  Point point{.kind = kind, .subject = path(false), .topic = path(true), .hidden_by = hidden_by()};
  // Each server has its own page and phrase for each error. That is one difference between them, not many.
  if (kind == Kind::error_text && roots_->front().message->format == Protocol::http && path_.size() == 1) {
    point.topic = point.subject = "error page";
    point.one_for_the_run = true;
  }
  point.stances.reserve(shares.size());
  for (std::size_t index = 0; index < shares.size(); ++index) {
    Stance& stance = point.stances.emplace_back(Stance{.voice = shares[index].voice, .group = groups[index]});
    if (const Node* node = shares[index].node) {
      stance.label = brief(node->raw());
      stance.marks = {node->source->locate(node->span)};
    }
  }
  return point;
}

}  // namespace wireprobe
