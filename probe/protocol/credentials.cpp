#include "probe/protocol/credentials.hpp"

#include <algorithm>
#include <map>

#include "probe/model/ascii.hpp"
#include "probe/model/regex.hpp"
#include "probe/model/text.hpp"
#include "probe/protocol/binary/logins.hpp"
#include "probe/protocol/values.hpp"

namespace wireprobe {
namespace {

// Parts of the names under which credentials travel: `newPassword`, `client_secret`, `X-Api-Key`.
const std::string password_word = "(?:passw(?:or)?d|passphrase|passcode|pwd)";
const std::string key_word =
    "(?:secret|token|(?:api|access|auth|private|secret|license)[-_]?key|credentials?|jwt)";
const std::string secret_name = R"((?:[\w.-]*)" + password_word + R"([\w-]*|[\w.-]*)" + key_word +
                                R"(|(?:[\w.-]*[-_.])?(?:pass|pw|pin|otp)))";

struct Pattern {
  enum class Group {
    value,
    bulk_length,  ///< The length of the RESP string that follows the match.
    base64,       ///< The value, which is a password in base64.
  };
  std::string_view name;
  std::string_view origin;
  Regex regex;
  Group group = Group::value;
  std::optional<Regex> within;  ///< It is looked for only inside the matches of this.
};

const std::vector<Pattern>& patterns() {
  using Group = Pattern::Group;
  const auto resp = [](const std::string& before) { return Regex{"(?i)" + before + R"(\$(\d+)\r\n)"}; };
  const auto header = [](const std::string& start) {
    return Regex{"(?im)^" + start + R"((\S(?:[^\r\n]*\S)?))"};
  };
  const auto line = [](const std::string& start) {
    return Regex{"(?im)^" + start + R"(([^\s"']+|"[^\r\n]+"|'[^\r\n]+')[ \t]*\r?$)"};
  };
  const auto anywhere = [](const std::string& pattern) { return Regex{"(?i)" + pattern}; };
  static const std::string bulk = R"(\$\d+\r\n[^\r\n]*\r\n)";
  static const std::string auth = R"(\$4\r\nAUTH\r\n)";
  static const std::string user = R"((?:[^\s"{]+|"(?:[^"\\]|\\.)*"|\{\d+\+?\}\r\n\S*)[ \t]+)";
  static const std::string sasl = R"((?:AUTH|(?:\S+ )?AUTHENTICATE)[ \t]+)";
  static const Regex set_user{R"((?i)SETUSER(?:(?:\r\n\$\d+\r\n[^\r\n]*)+|[ \t][^\r\n]*))"};
  constexpr std::string_view of_auth = "the password of AUTH";
  constexpr std::string_view of_login = "the password of LOGIN";
  constexpr std::string_view of_user = "a password of ACL SETUSER";
  constexpr std::string_view named = "a value whose name says that it is a password or key";
  static const std::vector<Pattern> all{
      {"AUTHORIZATION", "what follows the scheme in the Authorization header",
       header(R"((?:[\w-]*-)?authorization[ \t]*:[ \t]*(?:[a-z][\w-]*[ \t]+)?)")},
      {"COOKIE", "the value of the Cookie header", header(R"(cookie[ \t]*:[ \t]*)")},
      {"AUTH_PASSWORD", of_auth, resp(R"(\*2\r\n)" + auth), Group::bulk_length},
      {"AUTH_PASSWORD", of_auth, resp(R"((?:\*3\r\n)" + auth + R"(|\$5\r\nAUTH2\r\n))" + bulk),
       Group::bulk_length},
      {"AUTH_PASSWORD", of_auth, resp(R"(\$5\r\nHELLO\r\n(?:)" + bulk + ")+?" + auth + bulk),
       Group::bulk_length},
      {"AUTH_PASSWORD", of_auth, resp(R"(\$7\r\nMIGRATE\r\n(?:)" + bulk + ")+?" + auth), Group::bulk_length},
      {"AUTH_PASSWORD", of_auth, resp(R"(\n(?:requirepass|masterauth|primaryauth)\r\n)"), Group::bulk_length},
      {"AUTH_PASSWORD", of_auth, line(R"(CONFIG SET (?:requirepass|masterauth|primaryauth)[ \t]+)")},
      {"AUTH_PASSWORD", of_auth, line(sasl + R"(LOGIN(?:[ \t]+|\r?\n)\S+\r?\n)"), Group::base64},
      {"AUTH_PASSWORD", of_auth, line(sasl + R"((?:PLAIN|XOAUTH2|OAUTHBEARER)(?:[ \t]+|\r?\n))")},
      {"AUTH_PASSWORD", of_auth, line(R"([ \t]*AUTH[ \t]+(?:[^\s"']+[ \t]+)?)")},
      {"AUTH_PASSWORD", of_auth, Regex{R"((?im)^HELLO[ \t][^\r\n]*?\bAUTH[ \t]+\S+[ \t]+(\S+))"}},
      {"PASSWORD", of_user, Regex{R"(\n[><]([^\r\n]+))"}, Group::value, set_user},
      {"PASSWORD", of_user, Regex{R"([ \t]["']?[><]([^\s"']+))"}, Group::value, set_user},
      {"PASSWORD", "the password of PASS", header(R"((?:AUTHINFO )?PASS[ \t]+)")},
      {"PASSWORD", of_login, header(R"((?:\S+ )?LOGIN )" + user + R"(\{\d+\+?\}\r\n)")},
      {"PASSWORD", of_login, line(R"((?:[\w.]+ )?(?:LOGIN|OPER|APOP) )" + user)},
      {"PASSWORD", "the password in a URL", anywhere(R"([a-z]:\\?/\\?/[^\s/:@"']*:([^\s/"']+)@)")},
      {"PASSWORD", "the password in a URL", anywhere(R"(%3A%2F%2F[\w.-]*%3A([^\s&"']+?)%40)")},
      {"PASSWORD", named, anywhere('"' + secret_name + R"re("\s*:\s*"((?:[^"\\]|\\.)+)")re")},
      {"PASSWORD", named, anywhere(R"((?m)(?:^|[?&;]|\[|%5B))" + secret_name + R"((?:\]|%5D)?=([^&\s"']+))")},
      {"PASSWORD", named,
       anywhere(R"(\b)" + secret_name + R"(\\*["']?[ \t]*[:=][ \t]*\\*["']([^"'\\\r\n]+)\\*["'])")},
      {"PASSWORD", named, anywhere(R"((?:\bPASSWORD|IDENTIFIED BY) '([^']+)')")},
      {"PASSWORD", named, anywhere(R"(<(?:\w+:)?)" + secret_name + R"((?:\s[^>]*)?><!\[CDATA\[(.+?)\]\]>)")},
      {"PASSWORD", named,
       anywhere(R"(<(?:\w+:)?(?:auth|)" + secret_name + R"()(?:\s[^>]*)?>\s*([^<\s][^<]*?)\s*</)")},
      {"PASSWORD", named,
       anywhere("<(?:name|key)>" + secret_name + R"(</\w+>\s*(?:<\w+>\s*)+([^<\s][^<]*)</)")},
      {"PASSWORD", named, header(secret_name + R"([ \t]*:[ \t]*)")},
  };
  return all;
}

/// What follows AUTH or LOGIN where it is not a password.
bool is_no_password(std::string_view word) {
  static const Regex literal_size{R"(^\{\d+\+?\}$)"};
  return is_one_of(word, {"LOGIN", "PLAIN", "CRAM-MD5", "XOAUTH2", "OAUTHBEARER", "TLS", "SSL"}) ||
         word.starts_with("HTTP/") || literal_size.search(word);
}

/// Names that only look like those of credentials: `pageToken`, `progressToken`, `password_len`.
bool is_harmless(std::string_view name) {
  static const Regex harmless{
      R"((?i)(?:(?:page|next|progress|continuation|done|result)[-_]?token|[-_.]len(?:gth)?|flag\.\w+)\W*$)"};
  return harmless.search(name).has_value();
}

/// The password in base64 of "user:password" or of "\0user\0password".
Bytes password_inside(std::string_view value, Pattern::Group group) {
  static const Regex login{R"(^(?:[ -9;-~]{1,40}:|[^\x00]*\x00[^\x00]+\x00)([^\x00-\x1f]+)$)"};
  Bytes plain = from_base64(value).value_or("");
  if (group == Pattern::Group::base64) return plain;
  const auto match = is_utf8(plain) ? login.search(plain) : std::nullopt;
  // A long name before a token password is an API key, which must not be shown.
  const bool name_is_key = match && match->group.size() < 4 && match->group.begin > 16;
  return match && !name_is_key ? Bytes{match->group.of(plain)} : Bytes{};
}

class Finder {
 public:
  explicit Finder(const Dissection& requests) : requests_(requests), bytes_(requests.whole().bytes()) {}

  std::vector<Credential> find() && {
    for (const Login& login : binary_logins(bytes_))
      add({.span = login.span,
           .value = login.value,
           .name = login.name,
           .origin = login.origin,
           .is_proof = login.is_proof});
    for (const Message& message : requests_.messages) {
      for (const FoundField& field : all_fields(message)) {
        if (is_credential(field)) add_field(field);
      }
    }
    for (const Pattern& pattern : patterns()) {
      if (!pattern.within) add_matches(pattern, {0, bytes_.size()});
      for (auto part = pattern.within ? pattern.within->search(bytes_) : std::nullopt; part;
           part = pattern.within->search(bytes_, part->whole.end)) {
        add_matches(pattern, part->whole);
      }
    }
    std::vector<Credential> all;
    all.reserve(found_.size());
    for (auto& [begin, credential] : found_) all.push_back(std::move(credential));
    return all;
  }

 private:
  void add(Credential credential) {
    const auto next = found_.lower_bound(credential.span.end);
    const bool overlaps = next != found_.begin() && std::prev(next)->second.span.end > credential.span.begin;
    if (!overlaps && !credential.value.empty()) found_.emplace(credential.span.begin, std::move(credential));
  }

  void add_field(const FoundField& field) {
    static const Regex password{"(?i)" + password_word + R"(|\b(?:pass|pw|pin)\b)"};
    const Node& leaf = *field.node;
    const Span text = text_span(leaf);
    Credential credential{
        .span = leaf.source->locate(text), .value = decoded(leaf), .coding = coding_of(leaf)};
    if (credential.span.of(bytes_) != leaf.source->raw(text))
      return;  // plain_requests() has dealt with these.
    if (!credential.coding) credential.value = credential.span.of(bytes_);
    credential.is_cookie = field.name.starts_with("header cookie");
    const bool is_password = password.search(field.name).has_value();
    credential.name = credential.is_cookie ? "COOKIE" : is_password ? "PASSWORD" : "API_KEY";
    credential.origin = credential.is_cookie ? "the value of a cookie"
                        : is_password        ? "a password"
                                             : "a key or token";
    add(std::move(credential));
  }

  void add_matches(const Pattern& pattern, Span part) {
    const std::string_view bytes = bytes_.substr(0, part.end);
    for (auto match = pattern.regex.search(bytes, part.begin); match;
         match = pattern.regex.search(bytes, match->whole.end)) {
      Span span = match->group;
      const std::string_view text = span.of(bytes);
      if (pattern.group == Pattern::Group::bulk_length) {
        const std::size_t size = std::min(whole_number(text).value_or(0), bytes.size() - match->whole.end);
        span = {match->whole.end, match->whole.end + size};
      } else if (text.size() > 2 && text.front() == text.back() && (text[0] == '"' || text[0] == '\'')) {
        span = {span.begin + 1, span.end - 1};
      } else if (is_no_password(text) ||
                 is_harmless(match->whole.of(bytes).substr(0, span.begin - match->whole.begin))) {
        continue;
      }
      add({.span = span,
           .value = Bytes{span.of(bytes)},
           .name = std::string{pattern.name},
           .origin = pattern.origin,
           .password = password_inside(span.of(bytes), pattern.group)});
    }
  }

  const Dissection& requests_;
  std::string_view bytes_;
  std::map<std::size_t, Credential> found_;
};

}  // namespace

Span text_span(const Node& leaf) {
  const bool has_quotes = leaf.form == Node::Form::quoted && leaf.span.size() >= 2;
  return has_quotes ? Span{leaf.span.begin + 1, leaf.span.end - 1} : leaf.span;
}

std::optional<Coding> coding_of(const Node& leaf) {
  const bool may_escape = leaf.form == Node::Form::quoted || leaf.form == Node::Form::escaped;
  if (!may_escape || decoded(leaf) == leaf.source->raw(text_span(leaf))) return std::nullopt;
  return leaf.form == Node::Form::quoted ? Coding::json : Coding::url;
}

bool is_credential(const FoundField& field) {
  // Anything under a password counts, as in `password.old`.
  static const Regex name{"(?i)" + password_word + R"(|^header cookie|(?:^|[^\w-]))" + secret_name +
                          R"(\W*(?:\[\d+\])?$)"};
  const Node& node = *field.node;
  if (!node.is_leaf() || node.span.size() == 0 || (node.meaning && node.meaning->value)) return false;
  if (is_one_of(node.raw(), {"null", "true", "false"}) || node.key.starts_with("header content-"))
    return false;
  // In "PASS word 2", the command is only the start of the name.
  const std::string_view own_name = std::string_view{field.name}.substr(
      field.name.starts_with(field.message->name) ? field.message->name.size() : 0);
  return name.search(own_name) && !is_harmless(own_name);
}

std::vector<Credential> find_credentials(const Dissection& requests) { return Finder{requests}.find(); }

}  // namespace wireprobe
