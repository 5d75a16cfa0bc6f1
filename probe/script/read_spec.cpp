#include <algorithm>
#include <set>

#include "probe/model/regex.hpp"
#include "probe/script/nearest.hpp"
#include "probe/script/read.hpp"

namespace wireprobe {
namespace {

using yaml::cited;

std::string read_date(const Fields& fields) {
  std::string date = fields.text(keys::verified);
  if (date.empty()) return date;
  static const Regex iso_date{R"(^\d{4}-(0[1-9]|1[0-2])-(0[1-9]|[12]\d|3[01])$)"};
  if (!iso_date.search(date))
    fields.at(keys::verified).fail(cited(date) + " is not a date", "Write it as YYYY-MM-DD.");
  return date;
}

Rule read_rule(const Fields& fields, UniqueNames& ids) {
  Rule rule{
      .id = ids.add(fields.at(keys::id)), .since = fields.text(keys::since), .verified = read_date(fields)};
  if (const auto side = fields.find(keys::side)) rule.side = side->choice<Side>();
  if (const auto sections = fields.find(keys::sections)) {
    for (const Field& section : sections->one_or_more()) rule.sections.push_back(section.word());
  }
  return rule;
}

Codec read_codec(const Field& name, const Field& field) {
  const Fields fields{field, keys::in_codec};
  Codec codec{.name = name.word(),
              .folder = read_folder(fields, field),
              .build = fields.word(keys::build),
              .encode = fields.word(keys::encode),
              .decode = fields.word(keys::decode),
              .claims = read_claims(fields)};
  if (codec.encode.empty() && codec.decode.empty())
    name.fail("this codec has no command", "Add encode, decode or both.");
  return codec;
}

Case read_case(const Fields& fields, const Spec& spec, UniqueNames& names) {
  const Field value = fields.at(keys::value);
  Case item{.name = names.add(fields.at(keys::name)),
            .note = fields.text(keys::note),
            .value = value.text(),
            .rule = read_rule_id(fields, spec)};
  if (const std::string fault = json_fault(item.value); !fault.empty()) {
    value.fail(R"("value" is not JSON: )" + fault, R"(A JSON string needs its own quotes: value: '"text"')");
  }
  if (const auto wire = fields.find(keys::wire)) item.wire = wire->text();
  return item;
}

}  // namespace

std::optional<Claims> read_claims(const Fields& owner) {
  const auto field = owner.find(keys::claims);
  if (!field) return std::nullopt;
  const Fields fields{*field, keys::in_claims};
  return Claims{fields.word(keys::version), fields.text(keys::evidence), read_date(fields)};
}

std::string read_rule_id(const Fields& owner, const Spec& spec) {
  std::string id = owner.word(keys::rule);
  if (id.empty() || std::ranges::find(spec.rules, id, &Rule::id) != spec.rules.end()) return id;
  std::vector<std::string_view> ids;
  ids.reserve(spec.rules.size());
  for (const Rule& rule : spec.rules) ids.push_back(rule.id);
  owner.at(keys::rule)
      .fail("the spec has no rule " + cited(id),
            ids.empty() ? "Add it to the rules under spec." : suggest(id, ids));
}

void read_spec(const Fields& top, Script& script) {
  std::set<std::string> without_side;
  if (const auto field = top.find(keys::spec)) {
    const Fields spec{*field, keys::in_spec};
    script.spec.current = spec.text(keys::current);
    UniqueNames ids{"rule"};
    for (const Field& item : spec.items(keys::rules)) {
      const Fields fields{item, keys::in_rule};
      script.spec.rules.push_back(read_rule(fields, ids));
      if (!fields.find(keys::side)) without_side.insert(script.spec.rules.back().id);
    }
  }
  if (const auto codecs = top.find(keys::codecs)) {
    for (const auto& [name, field] : codecs->named()) script.codecs.push_back(read_codec(name, field));
  }
  UniqueNames names{"case"};
  for (const Field& field : top.items(keys::cases)) {
    const Case& item = script.cases.emplace_back(read_case({field, keys::in_case}, script.spec, names));
    // The default side, `server`, would leave a case's rule with nobody to judge.
    if (without_side.erase(item.rule) == 0) continue;
    std::ranges::find(script.spec.rules, item.rule, &Rule::id)->side =
        item.wire ? Side::decoder : Side::round_trip;
  }
}

}  // namespace wireprobe
