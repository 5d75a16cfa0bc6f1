#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "probe/model/text.hpp"
#include "probe/report/protocol_hints.hpp"
#include "probe/report/report.hpp"
#include "probe/report/view/finding_view.hpp"
#include "probe/report/view/summary.hpp"

namespace wireprobe {
namespace {

using Json = nlohmann::ordered_json;

constexpr std::size_t summary_width = 200;

/// Bytes that are not UTF-8 cannot be a JSON string, so they are spelt with `\xHH`.
Json text(std::string_view bytes) { return is_utf8(bytes) ? std::string{bytes} : printable(bytes); }

template <typename Items, typename Convert>
Json array_of(const Items& items, Convert convert) {
  Json array = Json::array();
  for (const auto& item : items) array.push_back(convert(item));
  return array;
}

/// Captures can be far larger than all the rest, so they go straight into the output, with no tree between.
class ProbeWriter {
 public:
  explicit ProbeWriter(std::string& out) : out_(out) {}

  void write(const Recording& recording) {
    out_.reserve(out_.capacity() + size_estimate(recording));
    const Json servers = array_of(recording.servers, text);
    for (std::size_t probe = 0; probe < recording.probes.size(); ++probe) {
      out_ += probe == 0 ? "\n" : ",\n";
      out_ += fmt::format(R"(    {{"name":{},"transcripts":{{)", text(recording.probes[probe].name).dump());
      for (std::size_t server = 0; server < servers.size(); ++server) {
        const auto& samples = recording.captures[probe][server].samples;
        if (samples.empty()) continue;
        out_.append(out_.back() == '{' ? "" : ",").append(servers[server].dump()).append(":[");
        for (const Entry& entry : samples.front().entries) write(recording.probes[probe], entry);
        out_ += ']';
      }
      out_ += "}}";
    }
  }

 private:
  static std::size_t size_estimate(const Recording& recording) {
    std::size_t size = 0;
    for (const auto& captures : recording.captures) {
      for (const Capture& capture : captures) {
        if (capture.samples.empty()) continue;
        for (const Entry& entry : capture.samples.front().entries) size += 2 * entry.bytes.size() + 256;
      }
    }
    return size;
  }

  void write(const Probe& probe, const Entry& entry) {
    if (out_.back() != '[') out_ += ',';
    out_ += fmt::format(R"({{"step":{},"conn":{},"hex":")", step_number(probe, entry.step),
                        text(entry.conn).dump());
    constexpr std::size_t chunk = 0x10000;
    for (std::size_t at = 0; at < entry.bytes.size(); at += chunk) {
      out_ += to_hex(std::string_view{entry.bytes}.substr(at, chunk));
    }
    out_.append(R"(","end":")").append(name_of(entry.end)) += '"';
    const auto add = [&](std::string_view key, const Json& value) {
      out_ += fmt::format(R"(,"{}":{})", key, value.dump());
    };
    if (entry.step < probe.setup_steps) add("setup", true);
    if (entry.timeout) add("timeout", true);
    if (entry.unsent > 0) add("unsent", entry.unsent);
    if (!entry.died.empty()) add("died", text(entry.died));
    if (!entry.datagrams.empty()) add("datagrams", entry.datagrams);
    if (entry.status) add("status", *entry.status);
    if (entry.after) add("after_ms", entry.after->count());
    if (!entry.alert.empty()) add("alert", text(entry.alert));
    if (!entry.remarks.empty()) add("remarks", array_of(entry.remarks, text));
    if (entry.sent) add("sent_hex", to_hex(*entry.sent));
    if (!entry.unmet.empty()) add("unmet", array_of(entry.unmet, text));
    out_ += '}';
  }

  std::string& out_;
};

Json names_json(const Recording& recording, const std::vector<std::size_t>& servers) {
  return array_of(server_names(recording, servers), text);
}

Json place_json(const Recording& recording, const Occurrence& place) {
  const Probe& probe = recording.probes[place.probe];
  Json json{
      {"probe", text(probe.name)}, {"step", step_number(probe, place.step)}, {"conn", text(place.conn)}};
  if (place.step < probe.setup_steps) json["setup"] = true;
  return json;
}

Json groups_json(const Recording& recording, const Occurrence& place) {
  return array_of(place.groups, [&](const Group& group) {
    return Json{{"servers", names_json(recording, group.servers)},
                {"label", text(group.label.substr(0, 400))}};
  });
}

Json content_json(const Report& report, const Content& content) {
  const Occurrence& first = content.first();
  Json json{{"kind", name_of(first.kind)}};
  if (!first.subject.empty()) json["subject"] = text(first.subject);
  json["summary"] = summary_of(report, first, {summary_width});
  json["groups"] = groups_json(report.recording, first);
  json["accepted"] = first.accepted;
  json["places"] =
      array_of(content.places, [&](const Occurrence* place) { return place_json(report.recording, *place); });
  return json;
}

Json finding_json(const Report& report, const Finding& finding) {
  const Recording& recording = report.recording;
  const Occurrence& place = finding.occurrences.front();
  Json json{{"id", text(finding.id)},
            {"kind", name_of(finding.kind)},
            {"summary", summary_of(report, place, {summary_width, &place})},
            {"groups",
             array_of(finding.groups, [&](const auto& servers) { return names_json(recording, servers); })},
            {"probes", array_of(probes_of(recording, finding), text)},
            {"accepted", finding.accepted},
            {"confirmed", finding.confirmed}};
  if (!finding.subject.empty()) json["subject"] = text(finding.subject);
  if (finding.accepted) json["why"] = text(finding.why);
  if (!place.accepted_as.empty()) json["changed"] = true;
  if (!finding.advice.empty()) json["advice"] = text(finding.advice);
  json["example"] = place_json(recording, place);
  json["example"]["groups"] = groups_json(recording, place);
  json["contents"] = array_of(contents_of(recording, finding),
                              [&](const Content& content) { return content_json(report, content); });
  return json;
}

Json verdict_json(const Verdict& verdict) {
  const Rule& rule = verdict.rule;
  Json json{{"rule", text(rule.id)},
            {"who", text(verdict.who)},
            {"verdict", name_of(verdict.standing)},
            {"side", name_of(rule.side)},
            {"since", text(rule.since)},
            {"sections", array_of(rule.sections, text)},
            {"verified", text(rule.verified)},
            {"citation_pending", is_citation_pending(rule)},
            {"claims", nullptr},
            {"failed", array_of(verdict.failed, text)}};
  if (const auto& claims = verdict.claims) {
    json["claims"] = {{"version", text(claims->version)},
                      {"evidence", text(claims->evidence)},
                      {"verified", text(claims->verified)}};
  }
  return json;
}

Json check_json(const Check& check) {
  Json json{{"case", text(check.case_name)},
            {"encoder", check.encoder ? text(*check.encoder) : Json{}},
            {"decoder", text(check.decoder)},
            {"result", name_of(check.result)}};
  if (check.result == CheckResult::ok) return json;
  json.update({{"value", text(check.value)},
               {"wire", text(check.wire)},
               {"decoded", text(check.decoded)},
               {"problem", text(check.problem)}});
  return json;
}

Json mutant_json(const Mutant& mutant) {
  return {{"file", text(mutant.file)},
          {"line", mutant.line},
          {"change", text(mutant.change)},
          {"result", name_of(mutant.fate)}};
}

/// All but the probes.
Json summary_json(const Report& report) {
  const Recording& recording = report.recording;
  Json json{{"format", 1}, {"status", exit_status(report)}, {"servers", array_of(recording.servers, text)}};
  if (!report.reference.empty()) json["reference"] = text(report.reference);
  json["findings"] = array_of(report.comparison.findings,
                              [&](const Finding& finding) { return finding_json(report, finding); });
  json["trouble"] = array_of(recording.trouble, [](const Trouble& trouble) {
    return Json{{"server", text(trouble.server)}, {"message", text(trouble.message)}};
  });
  json["verdicts"] = array_of(report.verdicts, verdict_json);
  if (report.job == Report::Job::roundtrip) json["checks"] = array_of(report.checks, check_json);
  if (report.job == Report::Job::mutate) json["mutants"] = array_of(report.mutants, mutant_json);
  json["set_aside"] = array_of(report.comparison.set_aside, [](const SetAside& aside) {
    return Json{{"cause", text(aside.cause)}, {"differences", aside.differences}};
  });
  json["stale"] = array_of(report.comparison.stale, text);
  json["programs"] = Json::object();
  for (const auto& [server, program] : report.programs)
    json["programs"][text(server).get<std::string>()] = text(program);
  json["notes"] = array_of(report.notes, text);
  for (const std::string& hint : protocol_hints(report)) json["notes"].push_back(text(hint));
  json["waits"] = array_of(report.waits, text);
  return json;
}

}  // namespace

std::string render_json(const Report& report) {
  std::string out = summary_json(report).dump(2);
  out.replace(out.rfind("\n}"), 2, ",\n  \"probes\": [");
  ProbeWriter{out}.write(report.recording);
  out += "\n  ]\n}\n";
  return out;
}

}  // namespace wireprobe
