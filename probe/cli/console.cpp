#include "probe/cli/console.hpp"

#include <fmt/format.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <mutex>

#include "probe/engine/system.hpp"
#include "probe/model/text.hpp"
#include "probe/report/pcap.hpp"
#include "probe/store/files.hpp"

namespace wireprobe {
namespace {

using namespace std::chrono_literals;

std::mutex console_mutex;
bool progress_is_shown = false;

std::string_view variable(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

bool is_terminal(int stream) { return ::isatty(stream) != 0 && variable("TERM") != "dumb"; }

std::size_t width_of(int stream) {
  winsize size{};
  return ::ioctl(stream, TIOCGWINSZ, &size) == 0 && size.ws_col > 0 ? size.ws_col : TerminalStyle{}.width;
}

void clear_progress() {
  if (std::exchange(progress_is_shown, false)) std::fputs("\r\x1b[K", stderr);
}

}  // namespace

TerminalStyle terminal_style() {
  return {.colour = is_terminal(STDOUT_FILENO) && variable("NO_COLOR").empty(),
          .width = width_of(STDOUT_FILENO)};
}

void print(std::string_view text) {
  const std::lock_guard lock{console_mutex};
  clear_progress();
  const bool written =
      std::fwrite(text.data(), 1, text.size(), stdout) == text.size() && std::fflush(stdout) == 0;
  if (!written && errno != EPIPE) fail_to("write to standard output");
}

void say(std::string_view message) {
  const std::lock_guard lock{console_mutex};
  clear_progress();
  std::fputs((printable(message) + (message.ends_with('\n') ? "" : "\n")).c_str(), stderr);
}

void show_progress(std::string_view text) {
  static const bool in_place = is_terminal(STDERR_FILENO);
  static const Duration interval = in_place ? 100ms : 10s;
  static Instant next = Clock::now() + interval;
  const std::lock_guard lock{console_mutex};
  if (Clock::now() < next) return;
  next = Clock::now() + interval;
  const std::string line = printable(text.substr(0, width_of(STDERR_FILENO) - 1));
  std::fputs((in_place ? "\r" + line + "\x1b[K" : line + "\n").c_str(), stderr);
  progress_is_shown = in_place;
}

void say_trouble(const Trouble& trouble) {
  say(trouble.server.empty() ? trouble.message : trouble.server + ": " + trouble.message);
}

void say_waits(const std::string& server, const ServerFacts& facts) {
  std::size_t waits = 0;
  std::string reasons;
  for (const auto& [reason, count] : facts.waits) {
    waits += count;
    reasons += fmt::format("\n  {} because {}", count, reason);
  }
  say(fmt::format("{}: waited for in {} of {}{}", server, waits, count_of(facts.steps, "step"), reasons));
}

bool write_reports(const Report& report, const Options& options) {
  const std::pair<const std::string&, std::string (*)(const Report&)> formats[] = {
      {options.json, render_json},
      {options.junit, render_junit},
      {options.markdown, render_markdown},
      {options.html, render_html},
      {options.pcap, render_pcap}};
  bool took_stdout = false;
  for (const auto& [path, render] : formats) {
    if (path == "-" || path == "/dev/stdout") {
      print(render(report));
      took_stdout = true;
    } else if (!path.empty()) {
      write_file(path, render(report));
    }
  }
  return took_stdout;
}

int publish(const Report& report, const Options& options) {
  const auto print_report = [&] { print(render_terminal(report, terminal_style())); };
  bool took_stdout = false;
  try {
    took_stdout = write_reports(report, options);
  } catch (const Error&) {
    print_report();
    throw;
  }
  if (!took_stdout) print_report();
  return exit_status(report);
}

}  // namespace wireprobe
