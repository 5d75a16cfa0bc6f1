#include <nlohmann/json.hpp>

#include "probe/script/keys.hpp"
#include "probe/script/script.hpp"

namespace wireprobe {
namespace {

using Json = nlohmann::ordered_json;

Json schema_of_one(std::string_view type) {
  const auto reference = [](std::string_view name) {
    return Json{{"$ref", "#/definitions/" + std::string{name}}};
  };
  const std::string_view inner = type.substr(1, type.size() - 2);
  // A key with nothing after it counts as an empty list or mapping.
  switch (type.front()) {
    case '=': return {{"const", type.substr(1)}};
    case '[': return {{"type", Json::array({"array", "null"})}, {"items", reference(inner)}};
    case '{': return {{"type", Json::array({"object", "null"})}, {"additionalProperties", reference(inner)}};
    default: return reference(type);
  }
}

Json any_of(std::string_view type) {
  Json choices = Json::array();
  for (std::size_t from = 0; from < type.size();) {
    const std::size_t bar = std::min(type.find('|', from), type.size());
    choices.push_back(schema_of_one(type.substr(from, bar - from)));
    from = bar + 1;
  }
  return {{"anyOf", choices}};
}

Json schema_of(const keys::Section& section) {
  Json schema{{"type", "object"}, {"additionalProperties", false}};
  for (const keys::Key* key : section.keys) {
    Json& property = schema["properties"][std::string{key->name}] = any_of(key->type);
    property["description"] = key->help;
  }
  for (const keys::Key* key : section.keys) {
    if (key->required) schema["required"].push_back(key->name);
  }
  return schema;
}

void require_one_of(Json& schema, std::span<const keys::Key* const> choices) {
  for (const keys::Key* key : choices) schema["oneOf"].push_back({{"required", Json::array({key->name})}});
}

template <typename Enum>
Json words() {
  return {{"enum", names_of(Enum{})}};
}

}  // namespace

std::string script_schema() {
  Json types{
      // Editors give a type to `line: 010`; wireprobe takes it as typed.
      {"text", {{"type", {"string", "number", "boolean", "null"}}}},
      {"flag", {{"type", "boolean"}}},
      {"count", {{"type", "integer"}, {"minimum", 1}}},
      {"duration", {{"type", "string"}, {"pattern", R"(^[0-9]*\.?[0-9]+ ?(ms|s|m|h)$)"}}},
      {"command", any_of("text|server")},
      {"protocol", {{"type", "string"}}},
      {"secret", any_of("text|fallback")},
      {"saved", any_of("text|save")},
      {"values", any_of("text|[text]")},
      {"integer", {{"type", "integer"}}},
      {"spelling", words<LengthSpelling>()},
      {"transport", words<Transport>()},
      {"ending", words<Ending>()},
      {"kind", words<Kind>()},
      {"preset", words<Preset>()},
      {"side", words<Side>()},
  };
  for (const keys::Section* section : keys::all_sections) {
    if (section != &keys::in_script) types[std::string{section->id}] = schema_of(*section);
  }
  require_one_of(types["server"], keys::list<keys::run, keys::address>);
  require_one_of(types["step"], keys::actions);
  require_one_of(types["part"], keys::payloads);
  require_one_of(types["fallback"], keys::list<keys::source_file, keys::base64>);
  require_one_of(types["ignore"], keys::in_ignore.keys);

  Json schema{{"$schema", "http://json-schema.org/draft-07/schema#"}, {"title", "wireprobe script"}};
  schema.update(schema_of(keys::in_script));
  schema["patternProperties"]["^" + std::string{keys::extension_prefix}] = Json::object();
  schema["definitions"] = types;
  return schema.dump(2) + "\n";
}

}  // namespace wireprobe
