#include "probe/script/accepted.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "probe/script/fields.hpp"
#include "probe/script/limits.hpp"
#include "probe/script/yaml/writing.hpp"
#include "probe/store/files.hpp"

namespace wireprobe {
namespace {

using keys::Key;

// clang-format off
constexpr Key format{"format", "count", "The version of this file's layout, which is 1.", true};
constexpr Key accepted{"accepted", "[entry]", "The known differences.", true};
constexpr Key id{"id", "text", "The id of the finding.", true};
constexpr Key kind{"kind", "kind", "The kind of the finding.", true};
constexpr Key why{"why", "text", "Why the difference is acceptable.", true};
constexpr Key subject{"subject", "text", "The field or the point of style."};
constexpr Key seen{"seen", "[deed]", "What the servers did."};
constexpr Key places{"places", "[place]", "Where it is accepted."};
constexpr Key probe{"probe", "text", "The name of the probe.", true};
constexpr Key step{"step", "text", "The number of the step.", true};
constexpr Key conn{"conn", "text", "The connection. Default: main."};
constexpr Key servers{"servers", "[text]", "Who did it.", true};
constexpr Key did{"did", "text", "What they did.", true};
// clang-format on

constexpr keys::Section in_file{"file", "accepted.yaml", keys::list<format, accepted>};
constexpr keys::Section in_entry{"entry", "an entry", keys::list<id, kind, why, subject, seen, places>};
constexpr keys::Section in_place{"place", "a place", keys::list<probe, step, conn, subject, seen>};
constexpr keys::Section in_deed{"deed", "what was seen", keys::list<servers, did>};

constexpr std::string_view heading =
    "# Known differences, from `wireprobe accept`. Delete an entry to make it fail a run again.\n"
    "format: 1\n"
    "accepted:\n";

std::vector<Deed> read_deeds(const Fields& holder) {
  std::vector<Deed> deeds;
  for (const Field& item : holder.items(seen)) {
    const Fields fields{item, in_deed};
    Deed& deed = deeds.emplace_back(Deed{.did = fields.text(did)});
    for (const Field& name : fields.items(servers)) deed.servers.push_back(name.word());
  }
  return deeds;
}

Acceptance read_entry(const Field& item) {
  const Fields fields{item, in_entry};
  Acceptance entry{fields.word(id), fields.at(kind).choice<Kind>(), fields.text(why), fields.text(subject),
                   read_deeds(fields)};
  for (const Field& listed : fields.items(places)) {
    const Fields place{listed, in_place};
    entry.places.push_back({place.word(probe), place.word(step), place.find(conn) ? place.text(conn) : "main",
                            place.text(subject), read_deeds(place)});
  }
  return entry;
}

std::vector<Field> entries_in(const yaml::Document& document) {
  if (document.root().type == yaml::Node::Type::empty) return {};
  const Fields fields{Field{"accepted.yaml", document.root()}, in_file};
  if (fields.text(format) != "1") {
    fields.at(format).fail("this wireprobe reads format 1 only", "Use the release that wrote the file.");
  }
  return fields.items(accepted);
}

void add_deeds(yaml::Mapping& holder, const std::vector<Deed>& deeds) {
  std::vector<std::string> items;
  for (const Deed& deed : deeds) {
    std::vector<std::string> names(deed.servers.size());
    std::ranges::transform(deed.servers, names.begin(), yaml::scalar);
    yaml::Mapping item;
    item.add(servers.name, yaml::flow_list(names));
    item.add_text(did.name, deed.did);
    items.push_back(item.compact());
  }
  holder.add_list(seen.name, items);
}

/// A list item whose dash stands in this column.
std::string write_entry(const Acceptance& entry, std::size_t column) {
  yaml::Mapping item;
  item.add_text(id.name, entry.id);
  item.add_text(kind.name, name_of(entry.kind));
  item.add_text(why.name, entry.why);
  item.add_optional_text(subject.name, entry.subject);
  add_deeds(item, entry.deeds);
  std::vector<std::string> listed;
  for (const AcceptedPlace& one : entry.places) {
    yaml::Mapping place;
    place.add_text(probe.name, one.probe);
    place.add(step.name, one.step);
    if (one.conn != "main") place.add_text(conn.name, one.conn);
    place.add_optional_text(subject.name, one.subject);
    add_deeds(place, one.deeds);
    listed.push_back(place.block());
  }
  item.add_list(places.name, listed);

  std::string text = std::string(column, ' ') + "- ";
  for (const char byte : item.block()) text.append(1, byte).append(byte == '\n' ? column + 2 : 0, ' ');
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

std::string with_entry(const std::string& old_text, const std::string& path, const Acceptance& entry) {
  const yaml::Document document{old_text, path};
  const std::vector<Field> items = entries_in(document);
  if (document.root().type == yaml::Node::Type::empty) {
    return old_text + std::string{heading} + write_entry(entry, 2);
  }
  const yaml::Source& source = *document.root().source;
  std::string text = source.text();
  if (items.empty()) {
    if (text.ends_with(" []\n")) text.replace(text.size() - 4, 4, "\n");
    return text + write_entry(entry, 2);
  }
  const auto dash_of = [&](const Field& item) { return text.rfind('-', item.node().offset); };
  const std::size_t first_dash = dash_of(items.front());
  if (first_dash == std::string::npos) return text;
  const std::string lines = write_entry(entry, first_dash - source.line_start(first_dash));
  const auto old = std::ranges::find(items, entry.id, [](const Field& item) { return read_entry(item).id; });
  if (old == items.end()) return text + '\n' + lines;
  const std::size_t begin = source.line_start(dash_of(*old));
  const std::size_t next = old + 1 == items.end() ? text.size() : source.line_start(dash_of(old[1]));
  return next <= begin ? text : text.replace(begin, end_before(source, next) - begin, lines);
}

std::vector<Acceptance> parse_accepted(std::string_view text, const std::string& path) {
  const yaml::Document document{text, path};
  std::vector<Acceptance> entries;
  for (const Field& item : entries_in(document)) entries.push_back(read_entry(item));
  return entries;
}

bool reads_as(const std::string& text, const std::vector<Acceptance>& entries) {
  try {
    return parse_accepted(text, "") == entries;
  } catch (const Error&) {
    return false;
  }
}

}  // namespace

std::vector<Acceptance> load_accepted(const std::string& path) {
  const auto text = read_file_if_present(path, limits::script_bytes);
  return text ? parse_accepted(*text, path) : std::vector<Acceptance>{};
}

void save_accepted(const std::string& path, const std::vector<Acceptance>& entries) {
  std::string text = read_file_if_present(path, limits::script_bytes).value_or("");
  if (!text.empty() && !text.ends_with('\n')) text += '\n';
  std::vector<Acceptance> wanted = parse_accepted(text, path);
  for (const Acceptance& entry : entries) {
    const auto old = std::ranges::find(wanted, entry.id, &Acceptance::id);
    (old == wanted.end() ? wanted.emplace_back() : *old) = entry;
    text = with_entry(text, path, entry);
    if (reads_as(text, wanted)) continue;
    throw Error(
        fmt::format("{}: cannot add to the file as it is laid out\n"
                    "  Make `accepted:` its last key, and start each entry on a line of its own with \"- \".",
                    path));
  }
  write_file(path, text);
}

}  // namespace wireprobe
