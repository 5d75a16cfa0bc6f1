#include "probe/script/yaml/document.hpp"

#include <fmt/format.h>
#include <yaml-cpp/eventhandler.h>
#include <yaml-cpp/exceptions.h>
#include <yaml-cpp/parser.h>

#include <algorithm>
#include <sstream>
#include <utility>

#include "probe/script/limits.hpp"
#include "probe/script/yaml/mapping.hpp"
#include "probe/script/yaml/scalars.hpp"
#include "probe/script/yaml/syntax_errors.hpp"

namespace wireprobe::yaml {
namespace {

constexpr std::size_t npos = std::string_view::npos;

/// Whether only comments and document markers are left.
bool is_blank(std::string_view text) {
  for (auto at = text.find_first_not_of(" \t\n"); at != npos; at = text.find_first_not_of(" \t\n", at)) {
    const std::string_view marker = text.substr(at, 3);
    if (text[at] != '#' && marker != "---" && marker != "...") return false;
    at = text[at] == '#' ? text.find('\n', at) : at + marker.size();
  }
  return true;
}

/// Makes nodes from yaml-cpp's events.
class Builder : public YAML::EventHandler {
 public:
  Builder(const Source& source, std::deque<Node>& nodes)
      : source_(source), text_(source.text()), nodes_(nodes) {}

  const Node* build() {
    refuse_flood_of_brackets();
    std::istringstream stream{source_.text()};
    try {
      YAML::Parser parser{stream};
      // The second call only looks for a second document.
      if (parser.HandleNextDocument(*this)) parser.HandleNextDocument(*this);
    } catch (const YAML::Exception& error) {
      const auto flow = std::ranges::find_if(open_, &Open::in_brackets);
      fail_syntax(source_, flow != open_.end() ? flow->node->offset : last_good_, offset_of(error.mark),
                  error.msg);
    }
    return root_ != nullptr ? root_ : &nodes_.emplace_back(Node{.source = &source_});
  }

  void OnDocumentStart(const YAML::Mark& mark) override {
    const std::size_t offset = offset_of(mark);
    if (root_ == nullptr || is_blank(text_.substr(offset))) return;
    const bool marked = text_.substr(offset).starts_with("---") || text_.rfind("\n...", offset) != npos;
    if (!marked) fail_syntax(source_, last_good_, offset, "end of document not found");
    source_.fail(offset, "a second YAML document starts here",
                 "A file holds one document. Join the two, or split the file.");
  }
  void OnDocumentEnd() override {}

  void OnNull(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    Node& node = start(mark, "?", anchor, Node::Type::scalar);
    const Node* key = open_.size() > 1 ? open_[open_.size() - 2].key : nullptr;
    const bool is_key =
        open_.size() > 1 && open_[open_.size() - 2].node->type == Node::Type::mapping && key == nullptr;
    node.text = null_word(text_, skip_properties(text_, node.offset), is_key);
    if (node.text.empty()) node.type = Node::Type::empty;
    if (node.text.empty() && open_.size() > 1)
      node.offset = key != nullptr ? key->offset : last_mark_before(node.offset);
    finish();
  }

  void OnScalar(const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor,
                const std::string& value) override {
    Node& node = start(mark, tag, anchor, Node::Type::scalar);
    node.text = value;
    const std::size_t first = skip_properties(text_, node.offset);
    if (tag != "?" && first < text_.size() && (text_[first] == '"' || text_[first] == '\'')) {
      node.quote = text_[first];
      const std::size_t close = closing_quote(source_, first);
      if (close == npos) fail_unclosed_quote(source_, first);
      node.text = unquote(text_.substr(first + 1, close - first - 1), node.quote);
    } else if (text_.substr(first).starts_with('>')) {
      node.text = with_kept_line_ends(std::move(node.text), source_, first);
    }
    total_.bytes += node.text.size();
    finish();
  }

  void OnAlias(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    const std::size_t offset = last_good_ = offset_of(mark);
    if (anchor >= anchors_.size() || anchors_[anchor].node == nullptr) {
      source_.fail(offset, "this alias stands inside its own anchor", "A value cannot contain itself.");
    }
    count(anchors_[anchor].size, offset);
    attach(*anchors_[anchor].node);
  }

  void OnSequenceStart(const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor,
                       YAML::EmitterStyle::value style) override {
    start(mark, tag, anchor, Node::Type::list);
    open_.back().in_brackets = style == YAML::EmitterStyle::Flow;
  }
  void OnSequenceEnd() override { finish(); }

  void OnMapStart(const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor,
                  YAML::EmitterStyle::value style) override {
    start(mark, tag, anchor, Node::Type::mapping);
    open_.back().in_brackets = style == YAML::EmitterStyle::Flow;
  }
  void OnMapEnd() override {
    complete_mapping(*open_.back().node);
    finish();
  }

 private:
  /// With aliases written out.
  struct Size {
    std::size_t values = 0;
    std::size_t bytes = 0;
  };
  struct Anchor {
    const Node* node = nullptr;
    Size size;
  };
  struct Open {
    Node* node = nullptr;
    YAML::anchor_t anchor = YAML::NullAnchor;
    Size before;
    bool in_brackets = false;
    const Node* key = nullptr;  ///< Of a mapping, while it waits for its value.
  };

  std::size_t offset_of(const YAML::Mark& mark) const {
    return std::min<std::size_t>(mark.pos < 0 ? last_good_ : mark.pos, text_.size());
  }

  /// Inside brackets, yaml-cpp holds on to every token before it gives the first event.
  void refuse_flood_of_brackets() const {
    if (text_.size() < limits::mebibyte / 4) return;
    const Survey seen = survey(source_, 0, text_.size());
    if (seen.end >= text_.size()) return;
    if (seen.commas >= limits::values) fail_too_large(seen.end);
    fail_too_deep(seen.open_brackets[limits::nesting]);
  }

  [[noreturn]] void fail_too_deep(std::size_t offset) const {
    source_.fail(offset, fmt::format("values are nested more than {} deep", limits::nesting),
                 "Put a JSON payload in single quotes.");
  }

  [[noreturn]] void fail_too_large(std::size_t offset) const {
    source_.fail(offset, "the script is too large, counting each alias as a copy",
                 fmt::format("The limits are {} values and {} MiB. For a long payload, use repeat.",
                             limits::values, limits::expanded_bytes / limits::mebibyte));
  }

  /// An absent value has the offset of whatever follows it.
  std::size_t last_mark_before(std::size_t offset) const {
    return offset == 0 ? 0 : std::min(offset, text_.find_last_not_of(" \n", offset - 1));
  }

  void count(Size size, std::size_t offset) {
    total_.values += size.values;
    total_.bytes += size.bytes;
    if (total_.values > limits::values || total_.bytes > limits::expanded_bytes) fail_too_large(offset);
  }

  Node& start(const YAML::Mark& mark, std::string_view tag, YAML::anchor_t anchor, Node::Type type) {
    Node& node = nodes_.emplace_back(Node{.source = &source_, .offset = offset_of(mark), .type = type});
    last_good_ = node.offset;
    const bool untagged = tag == "?" || (tag == "!" && !text_.substr(node.offset).starts_with('!'));
    if (!untagged && tag != "tag:yaml.org,2002:str") {
      node.fail("a script takes no YAML tags",
                "Put text that starts with ! in quotes. For binary data, use hex.");
    }
    if (open_.size() > limits::nesting) fail_too_deep(node.offset);
    open_.push_back({.node = &node, .anchor = anchor, .before = total_});
    count({.values = 1}, node.offset);
    return node;
  }

  void finish() {
    const Open done = open_.back();
    open_.pop_back();
    if (done.anchor != YAML::NullAnchor) {
      anchors_.resize(std::max(anchors_.size(), done.anchor + 1));
      anchors_[done.anchor] = {done.node,
                               {total_.values - done.before.values, total_.bytes - done.before.bytes}};
    }
    attach(*done.node);
  }

  void attach(const Node& node) {
    if (open_.empty()) {
      if (root_ == nullptr) root_ = &node;
    } else if (Open& parent = open_.back(); parent.node->type == Node::Type::list) {
      parent.node->items.push_back(&node);
    } else if (parent.key != nullptr) {
      parent.node->members.push_back({std::exchange(parent.key, nullptr), &node});
    } else if (node.type == Node::Type::scalar) {
      parent.key = &node;
    } else {
      node.fail("a key must be text", "Put text that holds { }, [ ] or a colon in quotes.");
    }
  }

  const Source& source_;
  std::string_view text_;
  std::deque<Node>& nodes_;
  const Node* root_ = nullptr;
  std::vector<Open> open_;
  std::vector<Anchor> anchors_;
  Size total_;
  std::size_t last_good_ = 0;
};

}  // namespace

Document::Document(std::string_view text, std::string path)
    : source_(text, std::move(path)), root_(Builder{source_, nodes_}.build()) {}

}  // namespace wireprobe::yaml
