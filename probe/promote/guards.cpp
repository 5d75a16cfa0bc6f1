#include "probe/promote/guards.hpp"

#include <algorithm>
#include <ctime>

namespace wireprobe {

bool is_lasting(const Condition& condition, const Sample& sample) {
  std::vector<Bytes> passing;
  for (const auto& [name, text] : sample.stand_ins) {
    if (text.size() > 2) passing.push_back(text);
  }
  const auto now = static_cast<std::time_t>(sample.began());
  for (const char* layout : {"%F", "%d %b %Y", "%d-%b-%Y", "%Y/%m/%d", "%Y%m%d"}) {
    std::tm day{};
    Bytes text(16, '\0');
    passing.push_back(text.substr(0, std::strftime(text.data(), text.size(), layout, gmtime_r(&now, &day))));
  }
  std::vector<Method> calls = condition.reading.calls;
  if (condition.predicate.name != "fixed_or_after" && condition.unmet.empty())
    calls.push_back(condition.predicate);
  for (const Method& call : calls) {
    for (const Argument& argument : call.arguments) {
      const auto* pattern = std::get_if<Pattern>(&argument);
      const auto* text = pattern != nullptr ? &pattern->text : std::get_if<Bytes>(&argument);
      if (text != nullptr &&
          std::ranges::any_of(passing, [&](const Bytes& each) { return text->find(each) != Bytes::npos; }))
        return false;
    }
  }
  return true;
}

Conditions guards_of(const Condition& condition, const Sample& right) {
  const auto& calls = condition.reading.calls;
  const Found pieces = condition.reading(right);
  if (calls.empty() || !(calls.back().name == "counted" ? pieces.are("0") : pieces.are())) return {};
  Conditions guards;
  for (Reading holder = condition.reading; !holder.calls.empty();) {
    holder.calls.pop_back();
    const Found found = holder(right);
    if (found.pieces.size() != 1 || found.are("")) continue;
    if (!found.http_status().are()) {
      guards.insert(guards.begin(),
                    equality(holder.then("http_status"), found.http_status().pieces, "status"));
      break;
    }
    const Found bracket = found.extract(R"(^\s*([\[{]))");
    const std::string pattern = bracket.are() ? R"([\s\S])" : R"(^\s*\)" + bracket.pieces[0];
    if (guards.empty())
      guards.push_back({holder, {"all_match", {Pattern{pattern}}}, "what would hold it to be there"});
  }
  return guards;
}

}  // namespace wireprobe
