#include "probe/script/accepted_entry.hpp"

#include <algorithm>
#include <optional>

#include "probe/model/ascii.hpp"
#include "probe/script/yaml/writing.hpp"

namespace wireprobe {
namespace {

using keys::Key;

// clang-format off
constexpr Key id{"id", "text", "The id of the finding.", true};
constexpr Key why{"why", "text", "Why the difference is acceptable.", true};
constexpr Key kind{"kind", "kind", "The kind of the difference. Default: the one that the id starts with."};
constexpr Key subject{"subject", "text", "The field or the point of style."};
constexpr Key in{"in", "=everywhere|{text}", "The steps of each probe in which it is accepted."};
constexpr Key seen{"seen", "[deed]", "What the servers did."};
constexpr Key also{"also", "[content]", "The other contents of the finding."};
constexpr Key servers{"servers", "[text]", "Who did it.", true};
constexpr Key did{"did", "text", "What they did.", true};
// Format 1 has these in place of `in` and `also`.
constexpr Key places{"places", "[place]", "Where it is accepted."};
constexpr Key probe{"probe", "text", "The name of the probe.", true};
constexpr Key step{"step", "text", "The number of the step.", true};
constexpr Key conn{"conn", "text", "The connection. Default: main."};

constexpr keys::Section in_entry{"entry", "an entry", keys::list<id, why, kind, subject, in, seen, also, places>};
constexpr keys::Section in_content{"content", "a content", keys::list<kind, subject, in, seen>};
constexpr keys::Section in_place{"place", "a place", keys::list<probe, step, conn, subject, seen>};
constexpr keys::Section in_deed{"deed", "what was seen", keys::list<servers, did>};
// clang-format on

constexpr std::array<std::string_view, 1> everywhere{"everywhere"};
constexpr std::size_t line_width = 100;

std::optional<Kind> kind_in(std::string_view finding_id) {
  const auto& kinds = names_of(Kind{});
  const auto found = std::ranges::find(kinds, finding_id.substr(0, finding_id.rfind('-')));
  if (found == kinds.end()) return std::nullopt;
  return static_cast<Kind>(found - kinds.begin());
}

Kind read_kind(const Fields& holder, const Field& finding_id) {
  if (const auto given = holder.find(kind)) return given->choice<Kind>();
  if (const auto implied = kind_in(finding_id.text())) return *implied;
  finding_id.fail("this id does not start with a kind", "Add `kind:`, or use the id that the report gives.");
}

std::vector<Deed> read_deeds(const Fields& holder) {
  std::vector<Deed> deeds;
  for (const Field& item : holder.items(seen)) {
    const Fields fields{item, in_deed};
    Deed& deed = deeds.emplace_back(Deed{.did = fields.text(did)});
    for (const Field& name : fields.items(servers)) deed.servers.push_back(name.word());
  }
  return deeds;
}

/// Deleting the last place must not turn the content into one that is accepted everywhere.
std::vector<AcceptedPlace> read_places(const Field& field) {
  if (field.is_scalar()) {
    field.choice(everywhere);
    return {};
  }
  std::vector<AcceptedPlace> found;
  for (const auto& [name, steps] : field.named()) {
    for (const Field& one : steps.one_or_more()) found.push_back({name.word(), one.word()});
  }
  if (found.empty()) field.fail("`in` names no step", "Write `in: {PROBE: STEP}`, or delete the entry.");
  return found;
}

AcceptedContent read_content(const Field& item, const Fields& fields, const Field& finding_id) {
  AcceptedContent content{read_kind(fields, finding_id), fields.text(subject), read_deeds(fields)};
  if (const auto where = fields.find(in)) {
    content.places = read_places(*where);
  } else if (!is_style(content.kind)) {
    item.fail("this does not say where it is accepted", "Add `in: {PROBE: STEP}` or `in: everywhere`.");
  }
  return content;
}

AcceptedContent read_format_1_place(const Field& item, Kind entry_kind) {
  const Fields place{item, in_place};
  const bool is_main = !place.find(conn) || place.text(conn) == "main";
  return {entry_kind,
          place.text(subject),
          read_deeds(place),
          {{place.word(probe), place.word(step) + (is_main ? "" : " on " + place.text(conn))}},
          true};
}

/// `{first: 1, second: [2, 3]}`, broken into lines.
std::string write_places(const std::vector<AcceptedPlace>& listed) {
  if (listed.empty()) return std::string{everywhere.front()};
  std::string text = "{";
  std::size_t line_start = 0;
  const auto add = [&](const std::string& word) {
    if (text.ends_with(' ') && text.size() - line_start + word.size() > line_width) {
      text.back() = '\n';
      line_start = text.size();
      text += "     ";
    }
    text += word;
  };
  for (auto first = listed.begin(); first != listed.end();) {
    const auto last = std::find_if(first, listed.end(),
                                   [&](const AcceptedPlace& place) { return place.probe != first->probe; });
    const bool is_list = last - first > 1;
    for (auto place = first; place != last; ++place) {
      std::string word = place == first ? yaml::scalar(place->probe) + (is_list ? ": [" : ": ") : "";
      word += whole_number(place->step) ? place->step : yaml::scalar(place->step);
      add(word + (is_list && place + 1 == last ? "]" : "") + (place + 1 == listed.end() ? "}" : ", "));
    }
    first = last;
  }
  return text;
}

void add_deeds(yaml::Mapping& holder, const std::vector<Deed>& deeds) {
  std::vector<std::string> items;
  for (const Deed& deed : deeds) {
    std::vector<std::string> names(deed.servers.size());
    std::ranges::transform(deed.servers, names.begin(), yaml::scalar);
    yaml::Mapping item;
    item.add(servers.name, yaml::flow_list(names));
    item.add_text(did.name, deed.did);
    items.push_back(item.flow());
  }
  if (std::string line = yaml::flow_list(items); line.size() <= line_width) {
    holder.add(seen.name, std::move(line));
  } else {
    holder.add_list(seen.name, items);
  }
}

void add_content(yaml::Mapping& holder, const AcceptedContent& content, std::string_view finding_id) {
  if (content.kind != kind_in(finding_id)) holder.add_text(kind.name, name_of(content.kind));
  holder.add_optional_text(subject.name, content.subject);
  holder.add(in.name, write_places(content.places));
  add_deeds(holder, content.deeds);
}

}  // namespace

Acceptance read_acceptance(const Field& item) {
  const Fields fields{item, in_entry};
  const Field finding_id = fields.at(id);
  Acceptance entry{finding_id.word(), fields.text(why)};
  if (fields.find(seen)) entry.contents.push_back(read_content(item, fields, finding_id));
  for (const Field& other : fields.items(also))
    entry.contents.push_back(read_content(other, Fields{other, in_content}, finding_id));
  for (const Field& place : fields.items(places))
    entry.contents.push_back(read_format_1_place(place, read_kind(fields, finding_id)));
  return entry;
}

std::string write_acceptance(const Acceptance& entry) {
  yaml::Mapping item;
  item.add_text(id.name, entry.id);
  item.add_text(why.name, entry.why);
  std::vector<std::string> others;
  for (const AcceptedContent& content : entry.contents) {
    const bool is_first = &content == entry.contents.data();
    yaml::Mapping other;
    add_content(is_first ? item : other, content, entry.id);
    if (!is_first) others.push_back(other.block());
  }
  item.add_list(also.name, others);
  return item.block();
}

}  // namespace wireprobe
