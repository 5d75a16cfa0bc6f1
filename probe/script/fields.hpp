#pragma once

#include <optional>
#include <span>
#include <string>
#include <unordered_map>
#include <vector>

#include "probe/model/names.hpp"
#include "probe/script/keys.hpp"
#include "probe/script/yaml/document.hpp"

namespace wireprobe {

/// A value under its key. Each accessor throws Error, at the value's place, if it has another shape.
class Field {
 public:
  Field(std::string_view key, const yaml::Node& node) : key_(key), node_(&node) {}

  std::string_view key() const { return key_; }
  const yaml::Node& node() const { return *node_; }
  bool is_scalar() const { return node_->type == yaml::Node::Type::scalar; }
  bool is_list() const { return node_->type == yaml::Node::Type::list; }
  bool is_mapping() const { return node_->type == yaml::Node::Type::mapping; }

  const Bytes& text() const;
  /// Text for the wire, which must not end in a typed-out `\n`.
  const Bytes& wire_text() const;
  /// A name, path or command: not empty, and with no NUL.
  const std::string& word() const;
  /// What can stand in `${NAME}`, other than the names that wireprobe fills in itself.
  const std::string& variable() const;
  const std::string& regex() const;
  /// Absolute, from the folder of the file that holds it.
  std::string path() const;
  bool flag() const;
  std::size_t number(std::size_t most) const;
  Duration duration() const;
  /// The index of the text among `words`.
  std::size_t choice(std::span<const std::string_view> words) const;
  template <typename Enum>
  Enum choice() const {
    return static_cast<Enum>(choice(names_of(Enum{})));
  }

  /// A key with nothing after it counts as an empty list or mapping.
  std::vector<Field> items() const;
  /// The same, but a scalar stands for a list of one.
  std::vector<Field> one_or_more() const;
  /// The keys and values of a mapping whose keys the user chooses.
  std::vector<std::pair<Field, Field>> named() const;

  [[noreturn]] void fail(std::string_view problem, std::string_view advice = {}) const {
    node_->fail(problem, advice);
  }

 private:
  [[noreturn]] void fail_shape(std::string_view wanted, std::string_view advice) const;

  std::string_view key_;
  const yaml::Node* node_;
};

/// A mapping that has been checked against its section of the key table.
class Fields {
 public:
  Fields(const Field& field, const keys::Section& section);

  std::optional<Field> find(const keys::Key& key) const;
  /// For a required key.
  Field at(const keys::Key& key) const { return *find(key); }
  /// The text under a key, or nothing.
  Bytes text(const keys::Key& key) const;
  /// The same for a name, path or command.
  std::string word(const keys::Key& key) const;
  /// The list under a key, or nothing.
  std::vector<Field> items(const keys::Key& key) const;
  /// The index of the one key of `choices` that is present.
  std::size_t one_of(std::span<const keys::Key* const> choices, std::string_view advice_for_two) const;

  /// Throws Error at the key if it is present.
  void refuse(const keys::Key& key, std::string_view reason, std::string_view advice) const;

 private:
  const yaml::Member* member(const keys::Key& key) const;

  const yaml::Node* node_;
  const keys::Section* section_;
};

/// Refuses a name that it has seen before.
class UniqueNames {
 public:
  explicit UniqueNames(std::string_view noun) : noun_(noun) {}
  const std::string& add(const Field& name);

 private:
  std::string_view noun_;
  std::unordered_map<std::string_view, const yaml::Node*> seen_;
};

/// The absolute folder of the file at `path`.
std::string folder_of(const std::string& path);

}  // namespace wireprobe
