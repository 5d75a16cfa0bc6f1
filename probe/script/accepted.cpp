#include "probe/script/accepted.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "probe/script/accepted_entry.hpp"
#include "probe/script/limits.hpp"
#include "probe/store/files.hpp"

namespace wireprobe {
namespace {

constexpr keys::Key format{"format", "count", "The version of this file's layout, which is 2.", true};
constexpr keys::Key accepted{"accepted", "[entry]", "The known differences.", true};
constexpr keys::Section in_file{"file", "accepted.yaml", keys::list<format, accepted>};

constexpr std::string_view heading =
    "# Known differences, from `wireprobe accept`. Delete an entry to make it fail a run again.\n"
    "format: 2\n"
    "accepted:\n";

bool is_blank(const yaml::Document& document) { return document.root().type == yaml::Node::Type::empty; }

Fields top_of(const yaml::Document& document) { return {Field{"accepted.yaml", document.root()}, in_file}; }

std::vector<Field> items_in(const yaml::Document& document) {
  if (is_blank(document)) return {};
  const Fields fields = top_of(document);
  if (fields.text(format) != "1" && fields.text(format) != "2") {
    fields.at(format).fail("this wireprobe reads formats 1 and 2 only",
                           "Use the release that wrote the file.");
  }
  return fields.items(accepted);
}

std::vector<Acceptance> entries_in(const yaml::Document& document) {
  std::vector<Acceptance> entries;
  for (const Field& item : items_in(document)) entries.push_back(read_acceptance(item));
  return entries;
}

/// A list item whose dash stands in this column.
std::string as_item(const Acceptance& entry, std::size_t column) {
  std::string text = std::string(column, ' ') + "- ";
  for (const char byte : write_acceptance(entry))
    text.append(1, byte).append(byte == '\n' ? column + 2 : 0, ' ');
  return text + '\n';
}

/// Where the lines of an entry end: before the comments and blank lines that lead up to `next`.
std::size_t end_before(const yaml::Source& source, std::size_t next) {
  while (true) {
    const std::size_t line = source.line_start(next - 1);
    const std::size_t first = source.text().find_first_not_of(' ', line);
    if (first < next && source.text()[first] != '#' && source.text()[first] != '\n') return next;
    next = line;
  }
}

[[noreturn]] void refuse_layout(const std::string& path) {
  throw Error(
      fmt::format("{}: cannot add to the file as it is laid out\n"
                  "  Make `accepted:` its last key, and start each entry on a line of its own with \"- \".",
                  path));
}

/// The text of the file with `entries` in place of the old ones, which are the first of them. Only those that
/// differ are written again, so comments stay.
std::string rewritten(const yaml::Document& document, const std::vector<Acceptance>& old,
                      const std::vector<Acceptance>& entries, const std::string& path) {
  const yaml::Source& source = *document.root().source;
  std::string original = source.text();
  if (is_blank(document)) {
    original += heading;
  } else if (top_of(document).text(format) == "1") {
    original[original.find('1', top_of(document).at(format).node().offset)] = '2';
  }
  if (old.empty() && original.ends_with(" []\n")) original.replace(original.size() - 4, 4, "\n");

  std::vector<std::size_t> starts;
  std::size_t column = 2;
  for (const Field& item : items_in(document)) {
    const std::size_t dash = original.rfind('-', item.node().offset);
    if (dash == std::string::npos) refuse_layout(path);
    const std::size_t start = source.line_start(dash);
    if (original.find_first_not_of(' ', start) != dash || (!starts.empty() && start <= starts.back()))
      refuse_layout(path);
    starts.push_back(start);
    column = dash - start;
  }
  starts.push_back(original.size());

  std::string text;
  std::size_t copied = 0;
  for (std::size_t index = 0; index < old.size(); ++index) {
    if (old[index] == entries[index]) continue;
    text.append(original, copied, starts[index] - copied).append(as_item(entries[index], column));
    copied = end_before(source, starts[index + 1]);
  }
  text.append(original, copied);
  for (std::size_t index = old.size(); index < entries.size(); ++index)
    text.append(index > 0 ? "\n" : "").append(as_item(entries[index], column));
  return text;
}

bool reads_as(const std::string& text, const std::vector<Acceptance>& entries) {
  try {
    return entries_in({text, ""}) == entries;
  } catch (const Error&) {
    return false;
  }
}

}  // namespace

std::vector<Acceptance> load_accepted(const std::string& path) {
  const auto text = read_file_if_present(path, limits::script_bytes);
  return text ? entries_in({*text, path}) : std::vector<Acceptance>{};
}

void save_accepted(const std::string& path, const std::vector<Acceptance>& entries) {
  std::string text = read_file_if_present(path, limits::script_bytes).value_or("");
  if (!text.empty() && !text.ends_with('\n')) text += '\n';
  const yaml::Document document{text, path};
  const std::vector<Acceptance> old = entries_in(document);
  std::vector<Acceptance> wanted = old;
  std::map<std::string_view, std::size_t> index_by_id;
  for (const Acceptance& entry : old) index_by_id.try_emplace(entry.id, &entry - old.data());
  for (const Acceptance& entry : entries) {
    const auto [known, is_new] = index_by_id.try_emplace(entry.id, wanted.size());
    (is_new ? wanted.emplace_back() : wanted[known->second]) = entry;
  }
  text = rewritten(document, old, wanted, path);
  if (text.size() > limits::script_bytes) {
    throw Error(
        fmt::format("{}: it would grow past {} MiB, and could not be read again\n"
                    "  Set the commonest differences aside with `ignore` in the script.",
                    path, limits::script_bytes / limits::mebibyte));
  }
  if (!reads_as(text, wanted)) refuse_layout(path);
  write_file(path, text);
}

}  // namespace wireprobe
