#include "probe/engine/shell_command.hpp"

#include "probe/model/ascii.hpp"
#include "probe/model/regex.hpp"

namespace wireprobe {
namespace {

const std::string word = R"((?:'[^']*'|"(?:\\.|[^"\\`])*"|\\.|[<>]&|[^\s;&|()'"\\#`])+)";

bool is_keyword(std::string_view name) {
  return is_one_of(name, {"!", "{", "case", "for", "if", "until", "while", "trap", "alias", ".", "eval"});
}

bool is_built_in(std::string_view name) {
  return is_one_of(name, {":", "cd", "command", "echo", "exec", "exit", "export", "kill", "printf", "read",
                          "set", "shift", "type", "ulimit", "umask", "unset", "wait"});
}

}  // namespace

std::string with_exec(const std::string& command) {
  // Assignments, the program (group 1), its arguments, and what parts it from the next.
  static const Regex simple{R"((?s)^\s*(?:\w+=(?:)" + word + R"()?[ \t]+)*()" + word + R"()(?:[ \t]+)" +
                            word + R"()*[ \t]*(?:&&|;|\n|$)\s*)"};
  for (std::size_t at = 0;;) {
    const std::string_view rest = std::string_view{command}.substr(at);
    const auto match = simple.search(rest);
    if (!match || command.find("<<") != std::string::npos) return command;
    const std::string_view program = match->group.of(rest);
    if (is_keyword(program)) return command;
    if (match->whole.end == rest.size()) {
      const bool is_plain = !is_built_in(program) && program.find_first_of("=<>") == std::string::npos;
      return is_plain ? std::string{command}.insert(at + match->group.begin, "exec ") : command;
    }
    at += match->whole.end;
  }
}

}  // namespace wireprobe
