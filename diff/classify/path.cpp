#include "diff/classify/path.hpp"

#include "diff/classify/rules.hpp"
#include "probe/protocol/field_names.hpp"
#include "probe/protocol/values.hpp"

namespace wireprobe::classify {

std::vector<std::size_t> samples_of(const Fields& fields) {
  std::vector<std::size_t> samples;
  samples.reserve(fields.size());
  for (const Field& field : fields) samples.push_back(field.sample);
  return samples;
}

void Path::start(const Fields& roots) {
  const bool have_one_name =
      all_alike(roots, [](const Field& root) { return std::string_view(root.message->name); });
  message_name_ = have_one_name ? roots[0].message->name : roots[0].message->fallback_name;
}

Bytes Path::name(bool general) const {
  Bytes name(message_name_);
  for (const auto& [parent, node, index, is_random] : levels_) {
    const bool is_in_list = parent->form == Node::Form::list || parent->form == Node::Form::words;
    if (is_random && node->naming == Node::Naming::step && !(is_in_list && general)) {
      name += parent->form == Node::Form::words ? (name.empty() ? "word *" : " word *") : "[*]";
    } else {
      extend_name(name, *parent, *node, index, general || is_random);
    }
  }
  return name;
}

/// True for a whole body, a line or a word, where no key or header says what the value is.
bool Path::is_unnamed(const Field& field) const {
  const auto has_name = [](const Level& level) {
    return level.node->name.size() > 0 || level.node->naming == Node::Naming::absolute;
  };
  if (std::ranges::any_of(levels_, has_name)) return false;
  if (levels_.empty() || levels_.back().node->key.empty()) return true;
  const Level& last = levels_.back();
  return last.node == &last.parent->children.back() || last.node->source == field.message->body;
}

Point Path::point(Kind kind, const Fields& fields, const Partition& groups) const {
  Point point{.kind = kind, .subject = name(), .topic = name(true), .unnamed = is_unnamed(fields[0])};
  point.advice = [this] { return advice("field"); };
  for (const Level& level : levels_) {
    point.amid_noise |= level.is_random;
    if (level.node->follows == Node::Cause::ending) point.follows = Follows::ending;
    if (level.node->follows == Node::Cause::page) point.follows = Follows::error_page;
  }
  if (!levels_.empty() && levels_.back().node->role == Node::Role::page) {
    point.follows = Follows::error_page;
    // Each server has its own page and phrase for each error. That is one difference between them, not many.
    point.one_for_the_run = kind == Kind::error_text;
    if (point.one_for_the_run) point.topic = point.subject = "error page";
  }
  point.behaviours.reserve(fields.size());
  for (std::size_t index = 0; index < fields.size(); ++index) {
    Behaviour& behaviour = point.behaviours.emplace_back(Behaviour{fields[index].sample, groups[index]});
    if (const Node* node = fields[index].node) {
      behaviour.label = shown_value(*node);
      behaviour.marks.add(*node->source, node->span);
    }
  }
  return point;
}

Advice Path::advice(std::string_view key) const {
  if (name().empty()) return {};
  Bytes general = name(true);
  for (auto at = general.find("[]"); at != Bytes::npos; at = general.find("[]", at))
    general.insert(at + 1, "*");
  return {rule_as_yaml(key, name()), rule_as_yaml(key, general)};
}

}  // namespace wireprobe::classify
