#pragma once

#include <filesystem>

#include "probe/promote/language.hpp"
#include "probe/promote/promote.hpp"
#include "probe/promote/reading.hpp"

namespace wireprobe {

/// Writes expressions and statements in a language, and notes which helpers and secrets they use. Whatever
/// bytes go in, what comes out is ASCII and means just those bytes. An expression may span lines.
class Code {
 public:
  using Expressions = std::vector<std::string>;

  explicit Code(const PromoteOptions& options) : options(options), syntax(options.language->syntax()) {}

  /// `method` is the name of a helper, in snake case.
  std::string call(std::string_view object, std::string_view method, const Expressions& arguments = {});
  /// Pieces that add up to the bytes. A secret's value is filled in by the test; so are names if `has_names`.
  Expressions pieces(std::string_view bytes, bool has_names = false);
  std::string concat(const Expressions& pieces);
  std::string text(std::string_view bytes, bool has_names = false) {
    return concat(pieces(bytes, has_names));
  }
  /// For words and commands: `${NAME}` stays in place of a secret's value.
  std::string plain(std::string_view words);
  std::string regex(std::string_view pattern);
  /// Within one repository a path is relative to the test, so that it works in every clone.
  std::string path(const std::filesystem::path& absolute);
  /// The same, as the test can open it from anywhere. An empty path stays empty.
  std::string file(const std::string& absolute) {
    return absolute.empty() ? plain("") : call("server", "beside_test", {path(absolute)});
  }
  static std::string seconds(Duration duration);

  std::string apply(std::string_view object, const Method& call);
  std::string reading(const std::string& connection, const Reading& reading);

  /// Adds a statement, by one of the formats of `syntax`.
  void add(std::string_view format, const std::string& first, const std::string& second = {});
  void run(std::string_view object, std::string_view method, const Expressions& arguments = {}) {
    add(syntax.statement, call(object, method, arguments));
  }
  /// Declares the variable the first time.
  void set(const std::string& variable, const std::string& value);
  /// Makes `${NAME:url}` and `${NAME:json}` known, if the probe uses them.
  void add_codings(const Probe& probe, const std::string& name);
  /// The statements so far, which it then forgets.
  std::string take();

  const PromoteOptions& options;
  const Syntax syntax;
  Expressions lines;
  Helpers helpers;
  Helpers names;  ///< Each `${NAME}` that the test needs a value for.

 private:
  Helpers variables_;
};

/// Puts `${NAME}` in place of a secret's value. Throws Error if the secret is there in another encoding.
Bytes hide_secrets(std::string_view text, const Values& secrets);

}  // namespace wireprobe
