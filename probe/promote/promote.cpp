#include "probe/promote/promote.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "probe/promote/body.hpp"
#include "probe/promote/template.hpp"
#include "probe/report/screen.hpp"
#include "probe/report/view/wording.hpp"

namespace wireprobe {
namespace {

using namespace std::chrono_literals;

constexpr std::string_view pytest_template =
#include "pytest.in.inc"
    ;
constexpr std::string_view gtest_template =
#include "gtest.in.inc"
    ;

constexpr std::size_t comment_width = 104;

std::string sentence_about(const Recording& recording, const std::vector<std::size_t>& servers) {
  return one_line(listing(server_names(recording, servers)));
}

/// What differs, who does what, and how to run the test.
std::string introduction(const Report& report, const FindingView& view, const Assertion& assertion,
                         const PromoteOptions& options, const Language& language) {
  std::string text;
  const auto paragraph = [&](const std::string& words) {
    for (const Line& line : wrap(words, comment_width)) text += text_of(line) + "\n";
    text += "\n";
  };
  const Recording& recording = report.recording;
  paragraph(fmt::format("{}.", meaning_of(view.finding.kind)));
  if (!view.probe.note.empty()) paragraph(hide_secrets(view.probe.note, options.secrets));
  Screen screen{{.width = comment_width}, label_width_for(recording.servers, comment_width)};
  for (const GroupView& group : view.groups)
    screen.row({group.who, view.reply(group, {screen.row_width(), 3})});
  text += screen.take() + "\n";
  const Sides& sides = assertion.sides;
  paragraph(
      fmt::format("This test passes on {}{}. wireprobe promoted it from {}, in the probe {}.",
                  sentence_about(recording, sides.passing),
                  sides.failing.empty() ? "" : ", and fails on " + sentence_about(recording, sides.failing),
                  view.finding.id, one_line(view.probe.name)));
  std::string usage =
      "SERVER_COMMAND chooses the server: a shell command that gets $PORT and $DIR, and runs in "
      "SERVER_FOLDER.";
  if (!options.like.build.empty())
    usage +=
        "\nBuild the default server first: " + one_line(hide_secrets(options.like.build, options.secrets));
  if (!language.is_python()) {
    usage += fmt::format("\nCompile as C++17 or later, and link with -lgtest -lgtest_main{}.",
                         options.like.transport == Transport::tls ? " -lssl -lcrypto" : "");
  }
  paragraph(usage);
  text.pop_back();
  std::vector<std::string> lines;
  for (const Line& line : wrap(text, text.size())) lines.push_back(language.comment(text_of(line)));
  return join(lines, "\n");
}

void name_test(const FindingView& view, const Assertion& assertion, bool exact, const Language& language,
               Slots& slots) {
  std::vector<std::string> subject = identifier_words(view.probe.name);
  std::vector<std::string> point = identifier_words(name_of(view.finding.kind));
  const auto own = std::ranges::find_if(view.groups, [&](const GroupView& group) {
    return std::ranges::count(group.group->servers, assertion.sides.like) > 0;
  });
  std::vector<std::string> label =
      identifier_words(own == view.groups.end() ? "" : own->group->label.substr(0, 60));
  if (assertion.repetition)
    point = {"answer"}, label = {assertion.repetition->steady ? "is" : "is not", "steady"};
  label.resize(std::min<std::size_t>(label.size(), 6));
  point = identifier_words(join(point, " ") + " " + join(label, " ") + (exact ? " exactly" : ""));
  if (subject.empty() || subject.front().front() <= '9') subject.insert(subject.begin(), "probe");
  const auto camel = [](std::vector<std::string> words) {
    for (std::string& word : words)
      word.front() = word.front() >= 'a' ? word.front() - 'a' + 'A' : word.front();
    return join(words, "");
  };
  slots["suite"] = camel(subject);
  slots["name"] = language.is_python() ? join(subject, "_") + "_" + join(point, "_") : camel(point);
}

std::string mapping(const Values& values, const Values& secrets, Language& language) {
  std::vector<std::string> items;
  for (const auto& [name, value] : values) {
    const std::string content = language.bytes(hide_secrets(value, secrets));
    if (language.is_python()) {
      items.push_back(fmt::format("{}: {},", language.text(name), language.enclose(content)));
    } else {
      items.push_back(language.indent(fmt::format(
          "{{{},{}}},", language.text(name),
          content.find('\n') == std::string::npos ? " " + content : "\n" + language.indent(content))));
    }
  }
  language.features.emplace("fill");
  return join(items, "\n");
}

void describe_server(const PromoteOptions& options, Language& language, Slots& slots) {
  Server server = options.like;
  const auto set = [&](const std::string& name, std::string value) {
    language.features.insert(name);
    slots[name] = std::move(value);
  };
  const auto command = [&](const std::string& text) {
    return language.text(hide_secrets(text, options.secrets));
  };
  slots["command"] = command(server.run);
  if (!server.run.empty()) language.features.emplace("command");
  slots["folder"] = language.text(options.folder);
  if (!options.folder.starts_with('/')) language.features.emplace("relative_folder");
  slots["startup"] = language.duration(options.startup);
  slots["table"] = server.transport == Transport::udp ? "udp" : "tcp";
  language.features.emplace(name_of(server.transport));
  if (const auto& address = server.address) {
    const std::string host =
        address->host.find(':') == std::string::npos ? address->host : "[" + address->host + "]";
    set("address", language.text(server.transport == Transport::unix_socket
                                     ? address->host
                                     : fmt::format("{}:{}", host, address->port)));
    if (server.verify) language.features.emplace("verify");
  }
  // An empty LC_ALL gives way to the locale that the server's own environment asks for.
  const auto sets_locale = [](const auto& item) {
    return item.first.starts_with("LC_") || item.first.starts_with("LANG");
  };
  if (std::ranges::any_of(server.env, sets_locale)) server.env.try_emplace("LC_ALL");
  if (!server.env.empty()) set("env", mapping(server.env, options.secrets, language));
  if (!server.files.empty()) set("files", mapping(server.files, options.secrets, language));
  if (server.ready) set("ready", language.enclose(language.regex(*server.ready)));
  if (!server.stop.empty() && !server.address) set("stop", command(server.stop));
  if (options.port) set("port", std::to_string(*options.port));
}

/// Masking, and the secrets that the test has to be given, are there only if this probe needs them.
void describe_names(const Recording& recording, const Assertion& assertion, const PromoteOptions& options,
                    Language& language, Slots& slots) {
  Widths widths;
  for (const std::size_t server : assertion.sides.passing) {
    for (const Transcript& sample : recording.captures[assertion.place.probe][server].samples)
      widths.insert(sample.widths.begin(), sample.widths.end());
  }
  std::vector<std::string> secrets;
  for (const auto& [name, value] : options.secrets) {
    const auto is_named = [&name = name](const auto& slot) {
      return slot.second.find(name) != std::string::npos;
    };
    if (widths.contains("${" + name + "}") || std::ranges::any_of(slots, is_named))
      secrets.push_back(language.text(name));
  }
  slots["secrets"] = join(secrets, ", ");
  if (!secrets.empty()) language.features.emplace("secrets");
  if (!secrets.empty() || !widths.empty()) language.features.emplace("mask");
  constexpr std::size_t shortest_scratch = std::string_view{"/tmp/12345678"}.size();
  if (const auto folder = widths.find("${DIR}");
      folder != widths.end() && folder->second >= shortest_scratch) {
    std::string prefix = "server";
    prefix.resize(folder->second - shortest_scratch, '-');
    language.features.emplace("scratch_prefix");
    slots["scratch_prefix"] = language.text(prefix);
  }
}

/// A test that fails should not take all of a timeout that the script needs for no step of this probe.
Duration patience(const Probe& probe, Kind kind) {
  const bool is_slow = kind == Kind::hang || std::ranges::any_of(probe.steps, [](const Step& step) {
                         return step.until.has_value();
                       });
  const Settings& settings = probe.settings;
  return is_slow ? settings.timeout
                 : std::min<Duration>(settings.timeout, std::max<Duration>(5s, 5 * settings.idle));
}

bool has_long_reply(const Recording& recording, std::size_t probe) {
  for (const Capture& capture : recording.captures[probe]) {
    for (const Transcript& sample : capture.samples) {
      if (std::ranges::any_of(sample.entries, [](const Entry& entry) { return entry.bytes.size() > 4096; }))
        return true;
    }
  }
  return false;
}

}  // namespace

PromotedTest promote(const Report& report, const Finding& finding, const PromoteOptions& options) {
  const Recording& recording = report.recording;
  const std::size_t like =
      std::ranges::find(recording.servers, options.like.name) - recording.servers.begin();
  if (like == recording.servers.size()) {
    throw Error(fmt::format("there is no server named {}; there are {}", options.like.name,
                            listing(recording.servers)));
  }
  const Assertion assertion = choose_assertion(recording, finding, like, options.exact);
  Finding at_place = finding;
  at_place.occurrences = {assertion.place};
  const FindingView view{report, at_place};

  Language language{options.framework};
  Slots slots{{"body", write_body(recording, assertion, options.secrets, language)},
              {"timeout", language.duration(patience(view.probe, finding.kind))},
              {"idle", language.duration(view.probe.settings.idle)}};
  describe_server(options, language, slots);
  describe_names(recording, assertion, options, language, slots);
  if (has_long_reply(recording, assertion.place.probe)) language.features.emplace("long_replies");
  name_test(view, assertion, options.exact, language, slots);
  slots["introduction"] = introduction(report, view, assertion, options, language);

  PromotedTest test{.text = expand_template(language.is_python() ? pytest_template : gtest_template,
                                            language.features, slots),
                    .passes = server_names(recording, assertion.sides.passing),
                    .fails = server_names(recording, assertion.sides.failing)};
  if (const auto& repetition = assertion.repetition) {
    test.asserts = {fmt::format("{} answer at {} starts", repetition->steady ? "the same" : "more than one",
                                repeated_starts)};
  } else if (options.exact) {
    test.asserts = {"every byte but noise, and every ending"};
  } else {
    std::ranges::transform(assertion.claims.back().conditions, std::back_inserter(test.asserts),
                           condition_words);
  }
  return test;
}

}  // namespace wireprobe
