#include "probe/promote/code.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <filesystem>
#include <utility>

#include "probe/model/codings.hpp"
#include "probe/promote/portable_regex.hpp"

namespace wireprobe {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t line_room = 88;
constexpr std::size_t shortest_run = 64;

/// The start of `bytes` that makes one line of code. It does not end inside a `${NAME}`.
std::size_t first_line(std::string_view bytes) {
  std::size_t size = 0;
  for (std::size_t used = 0; size < bytes.size() && used < line_room - 12;) {
    used += is_printable_ascii(bytes.substr(size, 1)) ? 1 : 4;
    ++size;
    if (bytes[size - 1] == '\n' && bytes.size() > line_room / 2 && !bytes.substr(size).starts_with('\r'))
      break;
  }
  return size;
}

}  // namespace

std::string Code::call(std::string_view object, std::string_view method, const Expressions& arguments) {
  const std::string name =
      syntax.has_camel_case ? camel_case(identifier_words(method), false) : std::string{method};
  helpers.insert(name);
  const std::string list = fmt::to_string(fmt::join(arguments, ", "));
  const bool ends_in_block = list.find('\n') == list.find("{\n") + 1 && list.ends_with("\n}");
  if (ends_in_block || (list.find('\n') == std::string::npos && list.size() <= line_room - 8))
    return fmt::format("{}.{}({})", object, name, list);
  return fmt::format("{}.{}(\n{}{}\n)", object, name,
                     indented(fmt::to_string(fmt::join(arguments, ",\n")), syntax.indent),
                     syntax.has_trailing_comma ? "," : "");
}

Code::Expressions Code::pieces(std::string_view bytes, bool has_names) {
  const Bytes hidden = hide_secrets(bytes, options.secrets);
  const runtime::Texts used =
      has_names || hidden != bytes ? runtime::find_all(hidden, R"(\$\{(\w+)(?::\w+)?\})") : runtime::Texts{};
  names.insert(used.begin(), used.end());
  Expressions pieces;
  for (std::string_view rest = hidden; !rest.empty();) {
    const std::size_t run = std::min(rest.find_first_not_of(rest[0]), rest.size());
    std::size_t size = run >= shortest_run ? run : first_line(rest);
    const std::size_t last_name = rest.substr(0, size + 1).rfind("${");
    if (!used.empty() && last_name != Bytes::npos && rest.find('}', last_name) < last_name + line_room)
      size = std::max(size, rest.find('}', last_name) + 1);
    const std::string_view piece = rest.substr(0, size);
    pieces.push_back(
        size == run && run >= shortest_run
            ? call("server", "repeat", {options.language->literal(piece.substr(0, 1)), std::to_string(run)})
            : options.language->literal(piece));
    if (!used.empty() && piece.find("${") != Bytes::npos)
      pieces.back() = call("server", "fill", {pieces.back()});
    rest.remove_prefix(size);
  }
  return pieces;
}

std::string Code::concat(const Expressions& pieces) {
  return pieces.empty()       ? options.language->literal("")
         : pieces.size() == 1 ? pieces[0]
                              : call("server", "concat", pieces);
}

std::string Code::plain(std::string_view words) {
  const Bytes hidden = hide_secrets(words, options.secrets);
  for (const auto& [name, value] : options.secrets) {
    if (hidden.find(name) != Bytes::npos) names.insert(name);
  }
  return options.language->literal(hidden);
}

std::string Code::regex(std::string_view pattern) {
  if (hide_secrets(pattern, options.secrets) != pattern)
    throw Error("a pattern would put a secret into the test");
  const std::string portable = portable_regex(pattern, options.language->dialect());
  if (portable.size() <= line_room + 12) return options.language->literal(portable);
  Expressions lines;
  for (const Bytes& line : runtime::find_all(portable, R"((?:\\.|.){1,70})"))
    lines.push_back(options.language->literal(line));
  return concat(lines);
}

std::string Code::path(const fs::path& absolute) {
  const fs::path home = fs::weakly_canonical(fs::absolute(options.output)).parent_path();
  const fs::path target = fs::weakly_canonical(absolute);
  fs::path root = home;
  while (root.has_relative_path() && !fs::exists(root / ".git")) root = root.parent_path();
  const bool is_near = root.has_relative_path() && *target.lexically_relative(root).begin() != "..";
  return options.language->literal((is_near ? target.lexically_relative(home) : target).string());
}

std::string Code::seconds(Duration duration) {
  return fmt::to_string(static_cast<double>(duration.count()) / 1000);
}

std::string Code::apply(std::string_view object, const Method& applied) {
  struct Speller {
    Code& code;
    std::string operator()(const Bytes& bytes) const { return code.text(bytes); }
    std::string operator()(const Pattern& pattern) const { return code.regex(pattern.text); }
    std::string operator()(const Filled& filled) const { return code.text(filled.text, true); }
    std::string operator()(double number) const { return fmt::to_string(number + 0.0); }
    std::string operator()(ServerValues /*tag*/) const { return "server.values"; }
    std::string operator()(StepBegan /*tag*/) const { return "server.began"; }
    std::string operator()(OtherReading /*tag*/) const { return "other"; }
  };
  if (applied.name == "masked") names.insert(std::get<Bytes>(applied.arguments[0]));
  Expressions arguments;
  for (const Argument& argument : applied.arguments)
    arguments.push_back(std::visit(Speller{*this}, argument));
  return call(object, applied.name, arguments);
}

std::string Code::reading(const std::string& connection, const Reading& reading) {
  const bool is_of_server =
      reading.origin == Reading::Origin::state || reading.origin == Reading::Origin::pace;
  std::string chain = call(is_of_server ? "server" : connection, name_of(reading.origin));
  for (const Method& each : reading.calls) chain = apply(chain, each);
  return chain;
}

void Code::add(std::string_view format, const std::string& first, const std::string& second) {
  lines.push_back(fmt::format(fmt::runtime(format), first, second));
}

void Code::set(const std::string& variable, const std::string& value) {
  add(variables_.insert(variable).second ? syntax.variable : syntax.assignment, variable, value);
}

void Code::add_codings(const Probe& probe, const std::string& name) {
  for (const std::string_view coding : names_of(Coding{})) {
    const auto uses_it = [&](const Step& step) {
      return payload(step, "").find(fmt::format("${{{}:{}}}", name, coding)) != Bytes::npos;
    };
    if (std::ranges::any_of(probe.steps, uses_it))
      run("server", fmt::format("code_for_{}", coding), {plain(name)});
  }
}

std::string Code::take() { return fmt::to_string(fmt::join(std::exchange(lines, {}), "\n")); }

Bytes hide_secrets(std::string_view text, const Values& secrets) {
  Widths used;
  const Bytes masked = Mask{{}, secrets}.apply(Bytes{text}, used);
  for (const auto& [name, width] : used) {
    if (name.find(':') != std::string::npos)
      throw Error("the script spells out " + name + ", which would put a secret into the test");
  }
  return fill(masked, {{"$", "$"}});
}

}  // namespace wireprobe
