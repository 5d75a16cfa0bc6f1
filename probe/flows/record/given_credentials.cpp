// The functions of secrets.hpp that deal with commands, variables and servers, rather than with traffic.
#include <algorithm>
#include <map>

#include "probe/flows/record/secrets.hpp"
#include "probe/flows/record/words.hpp"
#include "probe/model/ascii.hpp"
#include "probe/model/regex.hpp"

namespace wireprobe::recorder {
namespace {

/// A shorter value, as in `AUTH_ENABLED=1`, is more likely a setting, and would be found all over.
constexpr std::size_t shortest_given = 4;

void add_matches(const Regex& regex, std::string_view text, const std::string& origin,
                 std::vector<Secret>& found) {
  for (auto match = regex.search(text); match; match = regex.search(text, match->whole.end)) {
    std::string_view value = match->group.of(text);
    if (value.size() > 2 && value.front() == value.back() && (value[0] == '"' || value[0] == '\''))
      value = value.substr(1, value.size() - 2);
    found.push_back({.name = "PASSWORD", .value = Bytes{value}, .origin = origin});
  }
}

}  // namespace

std::vector<Secret> given_credentials(const ClientFacts& client) {
  static const Regex likely_name{
      R"(^(?:\w*?(?:PASS(?:WORD|WD|PHRASE|CODE)?|_PWD?|TOKEN|SECRET|AUTH|AUTHORIZATION|KEY|COOKIE|CRED(?:S|ENTIALS?)?))(?:_\d+)?$)"};
  static const Regex in_url{R"([a-z]://[^\s/:@]*:([^\s/]+)@)"};
  // A NUL stands between the words of a command, and blanks between those of a shell command.
  static const std::string value = R"(('[^']+'|"[^"]+"|[^\x00]+\x00|[^\s\x00'"]+))";
  static const std::string name =
      R"((?i:[\w-]*(?:pass(?:word|wd|phrase)?|pwd|token|secret|api[-_]?key|auth)))";
  static const Regex in_option{R"((?:^|[\s\x00])(?:--?)" + name + R"([=\s\x00]|-[aPw][\s\x00]|)" + name +
                               "=)" + value};
  static const Regex in_login{R"([\s\x00](?:-u|--user)[=\s\x00]['"]?[^\s\x00:]+:([^\s\x00'"]+))"};

  std::vector<Secret> found;
  for (const auto& [variable, text] : client.environment) {
    if (likely_name.search(variable))
      found.push_back(
          {.name = variable, .value = text, .origin = "as it was set for the client", .is_given = true});
    add_matches(in_url, text, "the password in " + variable, found);
  }
  std::string command;
  for (const std::string& word : client.words)
    command.append(word).append(client.words.size() > 1 ? 1 : 0, '\0');
  for (const Regex* regex : {&in_option, &in_login, &in_url})
    add_matches(*regex, command, "a password on the client's command line", found);
  for (Secret& secret : found) {
    if (secret.value.ends_with('\0')) secret.value.pop_back();
  }
  std::erase_if(found, [](const Secret& secret) {
    return secret.value.size() < shortest_given ||
           is_one_of(secret.value, {"true", "false", "none", "basic", "bearer"});
  });
  return found;
}

std::string hide_in_command(std::string_view command, const Values& secrets) {
  std::map<std::size_t, const Values::value_type*> places;  // The longest secret that starts at each.
  for (const auto& secret : secrets) {
    for (const Span span : places_of(secret.second, command)) {
      const auto*& longest = places[span.begin];
      if (longest == nullptr || longest->second.size() < span.size()) longest = &secret;
    }
  }
  std::string out;
  char quote = 0;
  bool escaped = false;
  for (std::size_t at = 0; at < command.size();) {
    if (const auto place = places.find(at); place != places.end() && !escaped) {
      const std::string variable = "${" + place->second->first + "}";
      out += quote == '"' ? variable : quote == '\'' ? "'\"" + variable + "\"'" : '"' + variable + '"';
      at += place->second->second.size();
      continue;
    }
    const char letter = command[at++];
    if (!escaped && (quote == 0 ? letter == '"' || letter == '\'' : letter == quote))
      quote = quote == 0 ? letter : '\0';
    escaped = !escaped && letter == '\\' && quote != '\'';
    out += letter;
  }
  return out;
}

bool mentions(const Server& server, std::string_view text) {
  Bytes all = server.run + '\n' + server.build + '\n' + server.stop;
  for (const Values* values : {&server.env, &server.files}) {
    for (const auto& [name, value] : *values) all += '\n' + value;
  }
  return !places_of(text, all).empty();
}

void hide_in_server(Server& server, const Values& secrets) {
  for (std::string* command : {&server.run, &server.build, &server.stop})
    *command = hide_in_command(*command, secrets);
  for (Values* values : {&server.env, &server.files}) {
    for (auto& [key, text] : *values) {
      for (const auto& [name, value] : secrets) {
        const std::vector<Span> places = places_of(value, text);
        for (auto place = places.rbegin(); place != places.rend(); ++place)
          text.replace(place->begin, place->size(), "${" + name + "}");
      }
    }
  }
}

}  // namespace wireprobe::recorder
