#include "probe/cli/option_table.hpp"

#include <algorithm>
#include <charconv>
#include <map>

namespace wireprobe {
namespace {

std::uint64_t whole_number(std::string_view text, std::uint64_t least) {
  std::uint64_t number = 0;
  const auto [rest, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (error != std::errc{} || rest != text.data() + text.size() || number < least) {
    throw Error("a whole number from " + std::to_string(least));
  }
  return number;
}

template <auto member>
void text(Options& options, const std::string& value) {
  if (value.empty()) throw Error("a value");
  options.*member = value;
}

template <auto member>
void list(Options& options, const std::string& value) {
  (options.*member).push_back(value);
}

template <auto member>
void flag(Options& options, const std::string& /*value*/) {
  options.*member = true;
}

template <auto member, std::uint64_t least>
void number(Options& options, const std::string& value) {
  options.*member = whole_number(value, least);
}

template <auto member>
void duration(Options& options, const std::string& value) {
  options.*member = parse_duration(value);
  if (options.*member <= Duration{}) throw Error("a duration above zero with its unit, such as 400ms or 2s");
}

void shard(Options& options, const std::string& value) {
  const std::vector<std::string> parts = split_at(value, '/');
  if (parts.size() == 2) options.shard = {whole_number(parts[0], 1) - 1, whole_number(parts[1], 1)};
  if (parts.size() != 2 || options.shard.index >= options.shard.count) throw Error("K/N, with K from 1 to N");
}

void port(Options& options, const std::string& value) {
  const std::uint64_t number = whole_number(value, 1);
  if (number > 65535) throw Error("a port from 1 to 65535");
  options.listen = static_cast<std::uint16_t>(number);
}

using O = Options;
constexpr OptionSpec table[] = {
    {"SCRIPT", "", "The script (default: probes.yaml)", text<&O::script>},
    {"DIR...", "", "Folders of captures, to be merged (default: captures/ beside the script)",
     list<&O::operands>},
    {"PROBE", "", "The name of a probe", list<&O::operands>},
    {"PROBE|FINDING", "", "The name of a probe, or the id of a finding", list<&O::operands>},
    {"FINDING", "", "The id of a finding, or a unique start of it", list<&O::operands>},
    {"FINDING...", "", "Ids of findings, or unique starts of them", list<&O::operands>},
    {"CLIENT...", "", "After --, the client's command; it gets $PORT", list<&O::operands>},
    {"FORMAT", "", "schema, man, bash, zsh or fish", list<&O::operands>},
    {"--script", "FILE", "The script (default: probes.yaml)", text<&O::script>},
    {"--server", "NAME=COMMAND", "A server, in place of the script's; repeatable", list<&O::server>, "",
     true},
    {"--servers", "FILE", "A file of servers, in place of the script's", text<&O::servers>},
    {"--skip", "SERVER", "Leave this server out; repeatable", list<&O::skip>, "", true},
    {"--captures", "DIR", "The folder of captures (default: captures/ beside the script)",
     text<&O::captures>},
    {"--only", "GLOB", "Only what has a matching name; repeatable", list<&O::only>, "", true},
    {"--jobs", "N", "The most servers or commands at once", number<&O::jobs, 1>, "-j"},
    {"--shard", "K/N", "Do part K of N of the work", shard},
    {"--idle", "DURATION", "The silence that ends a step, in place of the script's", duration<&O::idle>},
    {"--patient", "", "Leave the servers untouched, and wait on the real clock", flag<&O::patient>},
    {"--reuse", "", "Start each server once for many probes", flag<&O::reuse>},
    {"--no-confirm", "", "Do not confirm findings or look for noise", flag<&O::no_confirm>},
    {"--against", "DIR", "Compare each server with its own captures in DIR", text<&O::against>},
    {"--json", "FILE", "Write the report as JSON", text<&O::json>},
    {"--junit", "FILE", "Write the report as JUnit XML", text<&O::junit>},
    {"--markdown", "FILE", "Write the report as Markdown", text<&O::markdown>},
    {"--html", "FILE", "Write the report as one HTML page", text<&O::html>},
    {"--pcap", "FILE", "Write the conversations as pcapng, for Wireshark", text<&O::pcap>},
    {"-o", "FILE", "The file to write", text<&O::output>, "--output"},
    {"--force", "", "Overwrite that file if it exists", flag<&O::force>},
    {"-v", "", "Say why servers had to be waited for", flag<&O::verbose>, "--verbose"},
    {"--why", "TEXT", "Why the difference is acceptable", text<&O::why>},
    {"--all", "", "Accept every finding", flag<&O::all>},
    {"--everywhere", "", "Accept this field with this content in any probe", flag<&O::everywhere>},
    {"--like", "SERVER", "The server that is right (default: the script's reference)", text<&O::like>},
    {"--to", "pytest|gtest|go|node", "The test framework", text<&O::to>},
    {"--exact", "", "Assert every byte that is not noise", flag<&O::exact>},
    {"--seed", "N", "The same seed gives the same cases (default: 1)", number<&O::seed, 0>},
    {"--cases", "N", "How many cases to generate", number<&O::cases, 1>},
    {"--time", "DURATION", "Stop searching after this long", duration<&O::time>},
    {"--allow-running", "", "Also send to servers that have an address", flag<&O::allow_running>},
    {"--in", "FIELD", "Change only these fields of the requests; repeatable", list<&O::in>, "", true},
    {"--listen", "PORT", "The port that the client connects to (default: a free one)", port},
    {"--from", "FILE", "Read a HAR, pcap or pcapng file, in place of a client", text<&O::from>},
    {"--target", "SERVER", "The server to work on", text<&O::target>},
};

void add_options(std::string_view names, std::vector<OptionSpec>& options) {
  static const std::map<std::string, std::string_view> sets{
      {"@servers", "--server --servers --skip"},
      {"@engine", "--jobs --idle --patient -v"},
      {"@reports", "--json --junit --markdown --html --pcap"}};
  for (std::string name : split_at(names, ' ')) {
    if (const auto set = sets.find(name); set != sets.end()) {
      add_options(set->second, options);
      continue;
    }
    const bool required = name.ends_with('!');
    if (required) name.pop_back();
    const auto* spec = std::ranges::find(table, name, &OptionSpec::name);
    if (spec == std::end(table)) throw std::logic_error("no such option: " + name);
    options.push_back(*spec);
    options.back().required = required;
  }
}

}  // namespace

std::vector<CliCommand>& cli_commands() {
  static std::vector<CliCommand> commands;
  return commands;
}

std::vector<CliCommand> sorted_commands() {
  std::vector<CliCommand> commands = cli_commands();
  std::ranges::sort(commands, {}, &CliCommand::position);
  return commands;
}

std::vector<OptionSpec> options_of(const CliCommand& command) {
  std::vector<OptionSpec> options;
  add_options(command.takes, options);
  const auto takes = [&](std::string_view name) {
    return std::ranges::count(options, name, &OptionSpec::name) > 0;
  };
  if (takes("SCRIPT") && !takes("--script")) add_options("--script", options);
  return options;
}

std::vector<std::string> split_at(std::string_view text, char separator) {
  std::vector<std::string> pieces;
  while (!text.empty()) {
    const std::string_view piece = text.substr(0, text.find(separator));
    if (!piece.empty()) pieces.emplace_back(piece);
    text.remove_prefix(std::min(text.size(), piece.size() + 1));
  }
  return pieces;
}

}  // namespace wireprobe
