#include <fmt/format.h>

#include <algorithm>

#include "probe/model/regex.hpp"
#include "probe/model/text.hpp"
#include "probe/script/limits.hpp"
#include "probe/script/read.hpp"
#include "probe/script/script.hpp"
#include "probe/store/files.hpp"

namespace wireprobe {
namespace {

Fallback read_fallback(const Field& field) {
  if (!field.is_mapping()) return {.text = field.word()};
  const Fields fields{field, keys::in_fallback};
  if (fields.one_of(keys::list<keys::source_file, keys::base64>, "Keep one of the two.") == 1) {
    fields.refuse(keys::source_match, R"(does not go with "base64")", "It belongs to file.");
    return {.text = fields.word(keys::base64), .base64 = true};
  }
  const auto match = fields.find(keys::source_match);
  return {.file = fields.at(keys::source_file).path(), .regex = match ? match->regex() : R"(^[^\r\n]*)"};
}

Bytes value_in_file(const std::string& name, const Fallback& fallback) {
  const auto fail = [&](std::string_view why) {
    return Error(fmt::format("the secret {} is not set in the environment, and its fallback {} {}", name,
                             printable(fallback.file), why));
  };
  const std::optional<Bytes> text = read_file_if_present(fallback.file, limits::script_bytes);
  if (!text) throw fail("does not exist");
  const auto match = Regex{fallback.regex}.search(*text);
  if (!match || match->group.size() == 0) throw fail("has no match for " + printable(fallback.regex));
  return Bytes{match->group.of(*text)};
}

}  // namespace

void read_secrets(const Fields& top, Script& script) {
  UniqueNames secrets{"secret"};
  for (const Field& name : top.items(keys::secrets)) {
    script.secrets.push_back(name.variable());
    secrets.add(name);
  }
  const auto fallbacks = top.find(keys::fallbacks);
  if (!fallbacks) return;
  for (const auto& [name, field] : fallbacks->named()) {
    if (std::ranges::count(script.secrets, name.text()) == 0)
      name.fail(yaml::cited(name.text()) + " is not a secret", "List it under secrets too.");
    script.fallbacks.emplace(name.text(), read_fallback(field));
  }
}

Values with_fallbacks(Values secrets, const Script& script) {
  std::erase_if(secrets, [](const auto& secret) { return secret.second.empty(); });
  for (const auto& [name, fallback] : script.fallbacks) {
    if (secrets.contains(name) || fallback.base64) continue;
    secrets[name] = fallback.file.empty() ? fallback.text : value_in_file(name, fallback);
  }
  for (const auto& [name, fallback] : script.fallbacks) {
    if (fallback.base64) secrets.emplace(name, to_base64(fill(fallback.text, secrets)));
  }
  return secrets;
}

}  // namespace wireprobe
