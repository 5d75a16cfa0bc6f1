#include "probe/flows/record/credentials.hpp"

#include <algorithm>
#include <charconv>
#include <set>

#include "probe/model/regex.hpp"
#include "probe/model/text.hpp"

namespace wireprobe {
namespace {

struct Pattern {
  std::string_view name;
  std::string_view origin;
  Regex regex;                  ///< Group 1 is the credential.
  bool is_bulk_length = false;  ///< Group 1 is instead the length of the RESP string that follows the match.
};

const std::vector<Pattern>& patterns() {
  const auto resp = [](const std::string& before) { return Regex{"(?i)" + before + R"(\$(\d+)\r\n)"}; };
  const auto header = [](const std::string& start) {
    return Regex{"(?im)^" + start + R"((\S(?:[^\r\n]*\S)?))"};
  };
  const auto line = [](const std::string& start) {
    return Regex{"(?im)^" + start + R"(([^\s"']+|"[^\r\n]+"|'[^\r\n]+')[ \t]*\r?$)"};
  };
  static const std::string bulk = R"(\$\d+\r\n[^\r\n]*\r\n)";
  static const std::string auth = R"(\$4\r\nAUTH\r\n)";
  static const std::string field = "(?:password|passwd|api_?key|access_?token|refresh_?token|client_?secret)";
  constexpr std::string_view password = "the password of AUTH";
  static const std::vector<Pattern> all{
      {"AUTHORIZATION", "what follows the scheme in the Authorization header",
       header(R"((?:proxy-)?authorization[ \t]*:[ \t]*(?:[a-z][\w-]*[ \t]+)?)")},
      {"COOKIE", "the value of the Cookie header", header(R"(cookie[ \t]*:[ \t]*)")},
      {"API_KEY", "the value of a key or token header",
       header(R"((?:[\w-]*-)?(?:api-?key|(?:auth|access|security|private|vault)-token)[ \t]*:[ \t]*)")},
      {"AUTH_PASSWORD", password, resp(R"(\*2\r\n)" + auth), true},
      {"AUTH_PASSWORD", password, resp(R"(\*3\r\n)" + auth + bulk), true},
      {"AUTH_PASSWORD", password, resp(R"(\$5\r\nHELLO\r\n(?:)" + bulk + ")+?" + auth + bulk), true},
      {"AUTH_PASSWORD", password, resp(R"(\$11\r\nrequirepass\r\n)"), true},
      {"AUTH_PASSWORD", password, line(R"([ \t]*AUTH[ \t]+(?:[^\s"']+[ \t]+)?)")},
      {"AUTH_PASSWORD", password, Regex{R"((?im)^HELLO[ \t][^\r\n]*?\bAUTH[ \t]+\S+[ \t]+(\S+))"}},
      {"AUTH_PASSWORD", password, line(R"(AUTH[ \t]+PLAIN\r?\n)")},
      {"AUTH_PASSWORD", password, line(R"(AUTH[ \t]+LOGIN(?:[ \t]+|\r?\n)\S+\r?\n)")},
      {"PASSWORD", "the password of PASS", line(R"(PASS[ \t]+)")},
      {"PASSWORD", "the value of a JSON password or key",
       Regex{"(?i)\"" + field + R"re("\s*:\s*"((?:[^"\\]|\\.)+)")re"}},
      {"PASSWORD", "the value of a password or key in a form or URL",
       Regex{R"((?im)(?:^|[?&]))" + field + R"(=([^&\s]+))"}},
  };
  return all;
}

/// What follows AUTH where it is not a password.
bool is_mechanism(std::string_view word) {
  return std::ranges::count(names("LOGIN", "PLAIN", "CRAM-MD5", "XOAUTH2", "TLS", "SSL"), word) > 0;
}

std::string_view credential_at(const Pattern& pattern, std::string_view requests, const Regex::Match& match) {
  std::string_view value = match.group.of(requests);
  if (pattern.is_bulk_length) {
    std::size_t length = 0;
    std::from_chars(value.data(), value.data() + value.size(), length);
    return requests.substr(match.whole.end, length);
  }
  const bool in_quotes =
      value.size() > 2 && value.front() == value.back() && (value[0] == '"' || value[0] == '\'');
  return in_quotes ? value.substr(1, value.size() - 2) : is_mechanism(value) ? "" : value;
}

/// A credential's own secret parts, which may turn up elsewhere too, as in the server's command.
void add_parts(std::string_view matched, const Credential& whole, std::vector<Credential>& found) {
  // Short values, such as that of lang=en, are no secrets and would be found all over.
  static const Regex cookie_value{"=([^; ]{8,})"};
  if (whole.name == "COOKIE") {
    for (auto match = cookie_value.search(whole.value); match;
         match = cookie_value.search(whole.value, match->whole.end)) {
      found.push_back({"COOKIE_VALUE", Bytes{match->group.of(whole.value)}, "the value of one cookie"});
    }
  }
  if (whole.name != "AUTHORIZATION" || to_lower(matched).find("basic ") == std::string::npos) return;
  const Bytes login = from_base64(whole.value).value_or("");
  if (const std::size_t colon = login.find(':'); colon != Bytes::npos && login.size() - colon > 4) {
    found.push_back({"PASSWORD", login.substr(colon + 1), "the password of Basic authorization"});
  }
}

}  // namespace

std::vector<Credential> find_credentials(std::string_view requests) {
  std::vector<Credential> found;
  for (const Pattern& pattern : patterns()) {
    for (auto match = pattern.regex.search(requests); match;
         match = pattern.regex.search(requests, match->whole.end)) {
      const Credential credential{std::string{pattern.name}, Bytes{credential_at(pattern, requests, *match)},
                                  pattern.origin};
      if (credential.value.empty()) continue;
      found.push_back(credential);
      add_parts(match->whole.of(requests), credential, found);
    }
  }
  return found;
}

std::vector<Credential> name_credentials(const std::vector<Credential>& found, const Values& declared,
                                         const Values& environment) {
  static const Regex likely_name{R"(^(?:[A-Z]\w*?)?(?:PASS|TOKEN|SECRET|AUTH|KEY|COOKIE|CRED)\w*$)"};
  constexpr std::size_t most = 200;
  std::vector<Credential> named;
  std::set<Bytes> values;
  std::map<std::string, std::size_t> uses;
  for (const auto& [name, value] : declared) {
    named.push_back({name, value, "a secret of the script"});
    values.insert(value);
  }
  for (Credential credential : found) {
    if (!values.insert(credential.value).second) continue;
    if (values.size() > most) {
      throw Error("the client used more than " + std::to_string(most) +
                  " different credentials, and each would need a variable; record less at a time");
    }
    const auto holder = std::ranges::find_if(environment, [&](const auto& variable) {
      return variable.second == credential.value && likely_name.search(variable.first);
    });
    const std::string stem = credential.name;
    do {
      credential.name = ++uses[stem] == 1 ? stem : stem + '_' + std::to_string(uses[stem]);
    } while (declared.contains(credential.name) || environment.contains(credential.name));
    if (holder != environment.end()) credential.name = holder->first;
    named.push_back(std::move(credential));
  }
  return named;
}

std::string hide_in_command(std::string_view command, const Values& secrets) {
  std::string out;
  char quote = 0;
  bool escaped = false;
  while (!command.empty()) {
    const auto secret = std::ranges::max_element(secrets, {}, [&](const auto& each) {
      return command.starts_with(each.second) ? each.second.size() : 0;
    });
    if (secret != secrets.end() && !escaped && !secret->second.empty() &&
        command.starts_with(secret->second)) {
      const std::string variable = "${" + secret->first + "}";
      out += quote == '"' ? variable : quote == '\'' ? "'\"" + variable + "\"'" : '"' + variable + '"';
      command.remove_prefix(secret->second.size());
      continue;
    }
    const char letter = command.front();
    if (!escaped && (quote == 0 ? letter == '"' || letter == '\'' : letter == quote))
      quote = quote == 0 ? letter : '\0';
    escaped = !escaped && letter == '\\' && quote != '\'';
    out += letter;
    command.remove_prefix(1);
  }
  return out;
}

}  // namespace wireprobe
