#pragma once

#include <deque>
#include <string>
#include <vector>

#include "probe/model/basics.hpp"
#include "probe/script/yaml/source.hpp"

namespace wireprobe::yaml {

struct Node;

struct Member {
  const Node* key = nullptr;
  const Node* value = nullptr;
};

/// A YAML value. Aliases are resolved and `<<` is merged. A scalar has no type: it is the text as typed.
struct Node {
  enum class Type { empty, scalar, list, mapping };

  const Source* source = nullptr;
  std::size_t offset = 0;
  Type type = Type::empty;
  char quote = 0;  ///< The quotation mark around a scalar, if any.
  Bytes text;
  std::vector<const Node*> items;
  std::vector<Member> members;  ///< The keys are scalars, and unique.

  [[noreturn]] void fail(std::string_view problem, std::string_view advice = {}) const {
    source->fail(offset, problem, advice);
  }
};

/// One YAML document, read strictly. It owns its nodes.
class Document {
 public:
  /// Throws Error.
  Document(std::string_view text, std::string path);
  Document(const Document&) = delete;
  Document& operator=(const Document&) = delete;

  const Node& root() const { return *root_; }

 private:
  Source source_;
  std::deque<Node> nodes_;
  const Node* root_;
};

}  // namespace wireprobe::yaml
