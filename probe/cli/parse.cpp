#include "probe/cli/parse.hpp"

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>

#include "probe/cli/console.hpp"
#include "probe/cli/option_table.hpp"
#include "probe/cli/report_files.hpp"

namespace wireprobe {
namespace {

constexpr std::string_view first_steps =
    "wireprobe init\n"
    "wireprobe run probes.yaml --server old='./old $PORT' --server new='./new $PORT'\n"
    "wireprobe run --help";

std::string footer(std::string_view examples) {
  std::string text = "Examples:\n";
  for (const std::string& line : split_at(examples, '\n')) text += "  " + line + "\n";
  return text.append("\nExit status: ").append(exit_status_help);
}

void add_option(CLI::App& app, const OptionSpec& spec, Options& options) {
  const bool many = spec.name.ends_with("...");
  std::string names{spec.name.substr(0, spec.name.find('.'))};
  if (!spec.alias.empty()) names.append(",").append(spec.alias);
  const auto set = [spec, &options](const std::string& value) {
    try {
      spec.set(options, value);
    } catch (const Error& expected) {
      throw Error(std::string{spec.name} + " needs " + expected.what() + ", not '" + value + "'");
    }
  };
  if (!spec.is_operand() && spec.value.empty()) {
    app.add_flag_callback(names, [set] { set(""); }, std::string{spec.help});
    return;
  }
  CLI::Option* option = app.add_option(names)->description(std::string{spec.help})->each(set);
  option->type_name(std::string{spec.value})->required(spec.required);
  if (many) option->expected(1, -1)->allow_extra_args();
  if (many || spec.repeatable) option->multi_option_policy(CLI::MultiOptionPolicy::TakeAll);
}

/// CLI11 would read a word of the client's such as [1,2] as a list, so it gets to see one plain word.
std::vector<std::string> take_client_words(std::vector<std::string>& arguments) {
  const auto dashes = std::ranges::find(arguments, "--");
  if (arguments.empty() || arguments.front() != "record" || arguments.end() - dashes < 2) return {};
  std::vector<std::string> words{dashes + 1, arguments.end()};
  arguments.erase(dashes + 1, arguments.end());
  arguments.emplace_back("client");
  return words;
}

}  // namespace

int run_command_line(std::vector<std::string> arguments) {
  CLI::App app{std::string{program_summary}, "wireprobe"};
  app.set_version_flag("--version", "wireprobe " WIREPROBE_VERSION);
  app.footer(footer(first_steps));
  app.require_subcommand(0, 1);
  Options options;
  const std::vector<CliCommand> commands = sorted_commands();
  for (const CliCommand& command : commands) {
    CLI::App* parser = app.add_subcommand(std::string{command.name}, std::string{command.summary});
    parser->footer(footer(command.examples));
    if (arguments.empty() || arguments.front() != command.name) continue;
    for (const OptionSpec& spec : options_of(command)) add_option(*parser, spec, options);
  }
  std::vector<std::string> client = take_client_words(arguments);
  std::ranges::reverse(arguments);
  try {
    app.parse(arguments);
  } catch (const CLI::ParseError& outcome) {
    if (outcome.get_exit_code() != 0) throw Error(std::string{outcome.what()} + "\nTry --help.");
    std::ostringstream text;
    app.exit(outcome, text);
    print(text.str());
    return 0;
  }
  if (app.get_subcommands().empty()) throw Error(app.help());
  if (!client.empty()) options.operands = std::move(client);
  check_report_files(options);
  return std::ranges::find(commands, app.get_subcommands().front()->get_name(), &CliCommand::name)
      ->run(options);
}

}  // namespace wireprobe
