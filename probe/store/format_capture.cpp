#include <algorithm>

#include "probe/model/text.hpp"
#include "probe/store/capture_format.hpp"

namespace wireprobe {
namespace {

constexpr std::size_t shown_payload = 200;
constexpr std::size_t longest_text_line = 2000;
constexpr std::size_t base64_line = 768;
constexpr std::size_t always_readable = 65536;

/// Editors and hooks strip a space from the end of a line.
std::string escape_line(std::string_view bytes) {
  std::string text = escape(bytes);
  if (text.ends_with(' ')) text.replace(text.size() - 1, 1, "\\x20");
  return text;
}

std::string escape_word(std::string_view bytes) {
  std::string word;
  for (const char letter : escape(bytes)) word.append(letter == ' ' ? "\\x20" : std::string_view{&letter, 1});
  return word;
}

/// At most `most` bytes, and if possible whole characters.
std::string_view start_of(std::string_view bytes, std::size_t most) {
  for (int back = 0; back < 3 && most < bytes.size() && (bytes[most] & 0xc0) == 0x80; ++back) --most;
  return bytes.substr(0, most);
}

std::string describe(const Step& step, std::string_view eol) {
  if (step.action == Action::wait) return "wait " + format_duration(step.wait);
  const std::string on = ' ' + escape_word(step.conn);
  if (step.action != Action::send) return std::string{name_of(step.action)} + on;
  const Bytes bytes = payload(step, eol);
  const std::string_view shown = start_of(bytes, shown_payload);
  std::string text = "send" + on;
  if (step.then) text.append(", then ").append(name_of(*step.then));
  if (!bytes.empty()) text += ": " + escape_line(shown);
  if (shown.size() < bytes.size()) text += " ... (" + count_of(bytes.size(), "byte") + ')';
  return text;
}

/// The most that the text form of `bytes` can take, near enough.
std::size_t text_size(std::string_view bytes) {
  std::size_t size = 0;
  for (const unsigned char byte : bytes) {
    size += byte == '\n' ? 7 : byte == '\\' ? 2 : byte < 0x20 || byte > 0x7e ? 4 : 1;
  }
  return size;
}

void add_bytes(std::string& out, std::string_view bytes) {
  // As text, a huge binary reply would take up to four times its size, and nobody would read it.
  if (bytes.size() > always_readable && text_size(bytes) > 2 * bytes.size()) {
    for (std::size_t at = 0; at < bytes.size(); at += base64_line) {
      out.append("  = ").append(to_base64(bytes.substr(at, base64_line))) += '\n';
    }
    return;
  }
  while (!bytes.empty()) {
    std::string_view line = start_of(bytes, longest_text_line);
    if (const std::size_t end = line.find('\n'); end != std::string_view::npos)
      line = line.substr(0, end + 1);
    out.append("  | ").append(escape_line(line)) += '\n';
    bytes.remove_prefix(line.size());
  }
}

void add_entry(std::string& out, const Entry& entry) {
  const auto add = [&](std::string_view word, std::string_view value) {
    out.append("  ").append(word).append(" ").append(value) += '\n';
  };
  out.append("on ").append(escape_word(entry.conn)).append(" ").append(name_of(entry.end)) += '\n';
  add_bytes(out, entry.bytes);
  if (entry.timeout) out += "  timeout\n";
  if (entry.unsent > 0) add("unsent", std::to_string(entry.unsent));
  if (!entry.died.empty()) add("died", escape_line(entry.died));
  for (const std::size_t length : entry.datagrams) add("datagram", std::to_string(length));
  if (entry.status) add("status", std::to_string(*entry.status));
  for (const std::string& unmet : entry.unmet) add("unmet", escape_line(unmet));
  if (!entry.alert.empty()) add("alert", escape_line(entry.alert));
  for (const std::string& remark : entry.remarks) add("remark", escape_line(remark));
  if (entry.after) add("after", std::to_string(entry.after->count()));
  if (entry.clock) add("clock", std::to_string(entry.clock->time_since_epoch().count()));
  if (entry.sent) add("sent", escape_line(*entry.sent));
}

/// A capture that format 1 can hold stays in it, so that an upgrade does not rewrite committed files.
std::string_view format_of(const Capture& capture) {
  for (const Transcript& sample : capture.samples) {
    for (const Entry& entry : sample.entries) {
      if (!entry.alert.empty() || !entry.remarks.empty() || entry.after || entry.clock || entry.sent)
        return "2";
    }
  }
  return "1";
}

void add_sample(std::string& out, const ProbeSummary& probe, const Transcript& sample) {
  for (const auto& [name, width] : sample.widths)
    out += "width " + escape_word(name) + ' ' + std::to_string(width) + '\n';
  std::optional<std::size_t> step;
  for (const Entry& entry : sample.entries) {
    if (entry.step != step) {
      step = entry.step;
      out.append("\nstep ").append(std::to_string(entry.step + 1));
      if (entry.step < probe.steps.size()) out.append(" ").append(probe.steps[entry.step]);
      out += '\n';
    }
    add_entry(out, entry);
  }
}

}  // namespace

ProbeSummary::ProbeSummary(const Probe& probe) : fingerprint(wireprobe::fingerprint(probe)) {
  for (const Step& step : probe.steps) {
    steps.push_back((steps.size() < probe.setup_steps ? "(setup) " : "") +
                    describe(step, probe.settings.eol));
  }
}

std::string format_capture(const ProbeSummary& probe, const Capture& capture) {
  // Room for the worst case, which costs no memory until it is used, spares a huge reply from being copied.
  std::size_t room = 512;
  for (const Transcript& sample : capture.samples) {
    for (const Entry& entry : sample.entries) room += 64 + shown_payload + entry.bytes.size() * 33 / 16;
  }
  std::string out;
  out.reserve(room);
  out.append(capture_heading).append(format_of(capture)).append("\nprobe ").append(probe.fingerprint) += '\n';
  const auto first = capture.samples.begin();
  for (auto sample = first; sample != capture.samples.end(); ++sample) {
    out.append("\nsample ")
        .append(std::to_string(sample - first + 1))
        .append(sample->reused ? " reused\n" : "\n");
    const auto twin = std::find_if(first, sample, [&](const Transcript& earlier) {
      return earlier.entries == sample->entries && earlier.widths == sample->widths;
    });
    if (twin == sample) {
      add_sample(out, probe, *sample);
    } else {
      out.append("same-as ").append(std::to_string(twin - first + 1)) += '\n';
    }
  }
  out += '\n';
  out += "end " + stable_hash(out) + '\n';
  return out;
}

}  // namespace wireprobe
