#include "probe/script/fields.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <filesystem>

#include "probe/model/regex.hpp"
#include "probe/model/text.hpp"
#include "probe/script/nearest.hpp"

namespace wireprobe {
namespace {

namespace fs = std::filesystem;
using Type = yaml::Node::Type;
using yaml::cited;

std::string_view shape_of(const yaml::Node& node) {
  return names("nothing", "text", "a list", "a mapping")[static_cast<std::size_t>(node.type)];
}

std::vector<std::string_view> names_in(std::span<const keys::Key* const> keys) {
  std::vector<std::string_view> all;
  for (const keys::Key* key : keys) all.push_back(key->name);
  return all;
}

bool holds(const keys::Section& section, std::string_view name) {
  return std::ranges::find(section.keys, name, &keys::Key::name) != section.keys.end();
}

[[noreturn]] void fail_unknown_key(const yaml::Member& member, const keys::Section& section) {
  const yaml::Node& key = *member.key;
  std::string advice = suggest(key.text, names_in(section.keys));
  const auto* home =
      std::ranges::find_if(keys::all_sections, [&](const auto* other) { return holds(*other, key.text); });
  const std::string_view before = std::string_view{key.source->text()}.substr(0, key.offset);
  if (home != keys::all_sections.end()) {
    advice = fmt::format("It belongs to {}, so check its place. {}", (*home)->noun, advice);
  } else if (key.quote == '"' && &section == &keys::in_expect) {
    advice = "Put a JSON reply in single quotes. " + advice;
  } else if (key.text.find(':') != std::string::npos) {
    advice = "Put a space after the colon. " + advice;
  } else if (member.value->type == Type::empty && (before.ends_with(", ") || before.ends_with(','))) {
    advice = "Inside { }, put text that holds a comma in quotes. " + advice;
  }
  key.fail(fmt::format("unknown key {} in {}", cited(key.text), section.noun), advice);
}

std::string resolved(const fs::path& path) {
  std::error_code error;
  const fs::path real = fs::weakly_canonical(fs::absolute(path, error), error);
  const fs::path whole = error ? fs::absolute(path, error).lexically_normal() : real;
  return whole.has_filename() ? whole : whole.parent_path();
}

}  // namespace

std::string folder_of(const std::string& path) { return resolved(fs::path{path}.parent_path() / "."); }

void Field::fail_shape(std::string_view wanted, std::string_view advice) const {
  fail(fmt::format("{} takes {}, but has {}", cited(key_), wanted, shape_of(*node_)), advice);
}

const Bytes& Field::text() const {
  if (is_scalar()) return node_->text;
  fail_shape("text", node_->type == Type::empty
                         ? R"(Write "" for no text. Put text that starts with # or & in quotes.)"
                         : "Put JSON, and any text that starts with [ or {, in single quotes.");
}

const Bytes& Field::wire_text() const {
  if (text().ends_with("\\n") && node_->quote != '"') {
    fail(fmt::format("{} ends in a backslash and an n, not in a line end", cited(key_)),
         R"(Only double quotes turn \r\n into a line end: "PING\r\n". To keep the backslash, write "\\n".)");
  }
  return node_->text;
}

const std::string& Field::word() const {
  if (node_->type == Type::empty || text().empty()) fail(cited(key_) + " is empty", "Give it a value.");
  if (text().find('\0') != std::string::npos) fail(cited(key_) + " holds a NUL byte", "Only a payload can.");
  return node_->text;
}

const std::string& Field::variable() const {
  constexpr std::string_view letters = "0123456789_ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz";
  const std::string& name = word();
  if (name.find_first_not_of(letters) != std::string::npos || name.front() <= '9' || name.size() > 100) {
    fail(cited(name) + " cannot name a variable",
         "Use up to 100 letters, digits and _, with no $ and no digit first.");
  }
  if (name == "PORT" || name == "PORT2" || name == "DIR") {
    fail(cited(name) + " is set by wireprobe", "Choose another name.");
  }
  return name;
}

const std::string& Field::regex() const {
  const std::string& pattern = text();
  try {
    const Regex checked{pattern};
  } catch (const Error& error) {
    fail("bad regex: " + cited(error.what()),
         "Regexes are RE2, which has no lookaround and no backreferences. Put one in single quotes.");
  }
  return pattern;
}

std::string Field::path() const { return resolved(fs::path{node_->source->path()}.parent_path() / word()); }

bool Field::flag() const {
  const std::string word = is_scalar() ? to_lower(text()) : "";
  if (word != "true" && word != "false")
    fail(cited(key_) + " is either true or false", "Write one of these two words.");
  return word == "true";
}

std::size_t Field::number(std::size_t most) const {
  const std::string& digits = node_->text;
  std::size_t value = 0;
  const char* const last = digits.data() + digits.size();
  if (std::from_chars(digits.data(), last, value).ptr != last || value < 1 || value > most) {
    fail(fmt::format("{} takes a whole number from 1 to {}", cited(key_), most), "Write it in plain digits.");
  }
  return value;
}

Duration Field::duration() const {
  const auto value = parse_duration(node_->text);
  if (!value) fail(cited(key_) + " takes a duration with a unit", "Write it like 400ms, 1.5s or 2m.");
  return *value;
}

std::size_t Field::choice(std::span<const std::string_view> words) const {
  if (!is_scalar()) fail_shape("one word", "Use " + alternatives(words) + ".");
  const auto found = std::ranges::find(words, node_->text);
  if (found == words.end())
    fail(fmt::format("{} cannot be {}", cited(key_), cited(node_->text)), suggest(node_->text, words));
  return found - words.begin();
}

std::vector<Field> Field::items() const {
  if (is_scalar() || is_mapping())
    fail_shape("a list", R"(Start each item on a line of its own with "- ", or write [a, b].)");
  std::vector<Field> all;
  all.reserve(node_->items.size());
  for (const yaml::Node* item : node_->items) all.emplace_back(key_, *item);
  return all;
}

std::vector<Field> Field::one_or_more() const { return is_scalar() ? std::vector{*this} : items(); }

std::vector<std::pair<Field, Field>> Field::named() const {
  if (is_scalar() || is_list())
    fail_shape("a mapping", R"(Write NAME: VALUE on each line, with no "- " before it.)");
  std::vector<std::pair<Field, Field>> all;
  all.reserve(node_->members.size());
  for (const auto& [key, value] : node_->members)
    all.emplace_back(Field{"name", *key}, Field{key->text, *value});
  return all;
}

Fields::Fields(const Field& field, const keys::Section& section) : node_(&field.node()), section_(&section) {
  if (!field.is_mapping()) {
    field.fail(fmt::format("{} must be a mapping, but here is {}", section.noun, shape_of(*node_)),
               fmt::format("Write KEY: VALUE, with a space after the colon. Use {}.",
                           alternatives(names_in(section.keys))));
  }
  for (const yaml::Member& entry : node_->members) {
    const bool extension =
        &section == &keys::in_script && entry.key->text.starts_with(keys::extension_prefix);
    if (!extension && !holds(section, entry.key->text)) fail_unknown_key(entry, section);
  }
  for (const keys::Key* key : section.keys) {
    if (key->required && member(*key) == nullptr) {
      field.fail(fmt::format("{} needs the key {}", section.noun, cited(key->name)),
                 fmt::format("{}: {}", key->name, key->help));
    }
  }
}

const yaml::Member* Fields::member(const keys::Key& key) const {
  for (const yaml::Member& entry : node_->members) {
    if (entry.key->text == key.name) return &entry;
  }
  return nullptr;
}

std::optional<Field> Fields::find(const keys::Key& key) const {
  const yaml::Member* found = member(key);
  return found != nullptr ? std::optional{Field{key.name, *found->value}} : std::nullopt;
}

Bytes Fields::text(const keys::Key& key) const {
  const auto field = find(key);
  return field && field->node().type != Type::empty ? field->text() : Bytes{};
}

std::string Fields::word(const keys::Key& key) const {
  const auto field = find(key);
  return field ? field->word() : std::string{};
}

std::vector<Field> Fields::items(const keys::Key& key) const {
  const auto field = find(key);
  return field ? field->items() : std::vector<Field>{};
}

std::size_t Fields::one_of(std::span<const keys::Key* const> choices, std::string_view advice_for_two) const {
  auto chosen = choices.end();
  for (const yaml::Member& entry : node_->members) {
    const auto found = std::ranges::find(choices, entry.key->text, &keys::Key::name);
    if (found == choices.end()) continue;
    if (chosen != choices.end()) {
      entry.key->fail(fmt::format("{} cannot have both {} and {}", section_->noun, cited((*chosen)->name),
                                  cited((*found)->name)),
                      advice_for_two);
    }
    chosen = found;
  }
  if (chosen == choices.end()) {
    node_->fail(fmt::format("{} needs {}", section_->noun, alternatives(names_in(choices))),
                "Add one of these keys.");
  }
  return chosen - choices.begin();
}

void Fields::refuse(const keys::Key& key, std::string_view reason, std::string_view advice) const {
  if (const yaml::Member* found = member(key))
    found->key->fail(fmt::format("{} {}", cited(key.name), reason), advice);
}

const std::string& UniqueNames::add(const Field& name) {
  const auto [first, is_new] = seen_.emplace(name.word(), &name.node());
  if (!is_new) {
    name.fail(fmt::format("a second {} is called {}", noun_, cited(name.word())),
              fmt::format("The first is on line {}. Rename one.",
                          name.node().source->line_number(first->second->offset)));
  }
  return name.word();
}

}  // namespace wireprobe
