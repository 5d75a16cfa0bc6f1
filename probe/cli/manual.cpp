#include "probe/cli/manual.hpp"

#include <fmt/format.h>

#include "probe/cli/option_table.hpp"

namespace wireprobe {
namespace {

/// One line of text that roff takes literally.
std::string roff(std::string_view text) {
  std::string line = "\\&";
  for (const char letter : text) {
    line += letter == '\\'   ? "\\e"
            : letter == '-'  ? "\\-"
            : letter == '\'' ? "\\(aq"
                             : std::string(1, letter);
  }
  return line;
}

std::string section_for(const CliCommand& command) {
  std::string text = fmt::format(".SS {}\n{}.\n", command.name, roff(command.summary));
  for (const OptionSpec& option : options_of(command)) {
    text += fmt::format(".TP\n\\fB{}{}\\fR \\fI{}\\fR\n{}\n", roff(option.name),
                        option.alias.empty() ? "" : ", " + roff(option.alias), roff(option.value),
                        roff(option.help));
  }
  text += ".PP\n.EX\n";
  for (const std::string& example : split_at(command.examples, '\n')) text += roff(example) + '\n';
  return text + ".EE\n";
}

}  // namespace

std::string manual_page() {
  std::string text = fmt::format(
      ".TH WIREPROBE 1 \"\" \"wireprobe {}\"\n"
      ".SH NAME\nwireprobe \\- byte\\-level wire probe for network servers\n"
      ".SH SYNOPSIS\n.B wireprobe\n.I command\n.RI [ options ]\n"
      ".SH DESCRIPTION\n{}.\n"
      ".SH COMMANDS\n",
      WIREPROBE_VERSION, roff(program_summary));
  for (const CliCommand& command : sorted_commands()) text += section_for(command);
  return text +
         fmt::format(
             ".SH EXIT STATUS\n{}\n"
             ".SH ENVIRONMENT\n.TP\n.B NO_COLOR\nTurns colour off.\n"
             ".TP\n.B TMPDIR\nWhere the servers\\(aq scratch folders go.\n"
             ".SH SEE ALSO\nThe script language and the kinds of findings are in share/doc/wireprobe.\n",
             roff(exit_status_help));
}

}  // namespace wireprobe
