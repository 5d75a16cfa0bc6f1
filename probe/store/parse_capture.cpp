#include <fmt/format.h>

#include <algorithm>
#include <charconv>

#include "probe/model/text.hpp"
#include "probe/store/capture_format.hpp"

namespace wireprobe {
namespace {

constexpr std::size_t npos = std::string_view::npos;
/// Bounds what `same-as` can make of a small file.
constexpr std::size_t most_samples = 1000;

/// Removes the text up to the next `separator`, and the separator, from `rest`.
std::string_view take(std::string_view& rest, char separator) {
  const std::string_view head = rest.substr(0, rest.find(separator));
  rest.remove_prefix(std::min(rest.size(), head.size() + 1));
  return head;
}

/// The lines between the heading and the checksum, once both are seen to be right.
std::string_view checked_body(std::string_view text) {
  if (text.starts_with("\xef\xbb\xbf")) text.remove_prefix(3);
  text = text.substr(0, text.find_last_not_of('\n') + 1);
  std::string_view body = text;
  const std::string_view heading = take(body, '\n');
  if (body.empty()) throw Error("it is cut short");
  if (!heading.starts_with(capture_heading)) throw Error("it is not a capture");
  if (const std::string_view format = heading.substr(capture_heading.size());
      format != "1" && format != "2") {
    throw Error(fmt::format("it has format {}, which needs a newer wireprobe", escape(format.substr(0, 9))));
  }
  const std::string_view last = text.substr(text.rfind('\n') + 1);
  if (!last.starts_with("end ")) throw Error("it is cut short");
  if (last.substr(4) != stable_hash(text.substr(0, text.size() - last.size()))) {
    throw Error("its checksum does not match");
  }
  return body.substr(0, body.size() - last.size());
}

class Parser {
 public:
  StoredCapture parse(std::string_view body) {
    for (rest_ = body; !rest_.empty();) {
      ++line_number_;
      std::string_view line = take(rest_, '\n');
      if (line.starts_with("  ")) {
        read_detail(line.substr(2));
      } else if (!line.empty()) {
        read_line(line);
      }
    }
    require(!stored_.fingerprint.empty() && !stored_.capture.samples.empty());
    return std::move(stored_);
  }

 private:
  void require(bool condition) const {
    if (!condition) throw Error(fmt::format("line {} makes no sense", line_number_));
  }

  template <typename Number = std::size_t>
  Number number(std::string_view digits) const {
    Number value = 0;
    const auto [end, error] = std::from_chars(digits.data(), digits.data() + digits.size(), value);
    require(error == std::errc{} && end == digits.data() + digits.size());
    return value;
  }

  Bytes valid(std::optional<Bytes> decoded) const {
    require(decoded.has_value());
    return std::move(*decoded);
  }

  Bytes unescaped(std::string_view text) const { return valid(unescape(text)); }

  Transcript& sample() {
    require(!stored_.capture.samples.empty());
    return stored_.capture.samples.back();
  }

  void read_line(std::string_view line) {
    std::vector<Transcript>& samples = stored_.capture.samples;
    const std::string_view word = take(line, ' ');
    const std::string_view first = take(line, ' ');
    if (word == "on") {
      const auto end = from_name<Ending>(line);
      require(end && step_ > 0 && step_ != npos);
      sample().entries.push_back({.step = step_ - 1, .conn = unescaped(first), .end = *end});
    } else if (word == "step") {
      require(number(first) > step_);
      step_ = number(first);
    } else if (word == "sample") {
      require(number(first) == samples.size() + 1 && samples.size() < most_samples &&
              (line.empty() || line == "reused"));
      samples.push_back({.reused = !line.empty()});
      step_ = 0;
    } else if (word == "same-as") {
      const std::size_t twin = number(first);
      require(twin >= 1 && twin < samples.size() && step_ == 0);
      sample().entries = samples[twin - 1].entries;
      sample().widths = samples[twin - 1].widths;
      step_ = npos;
    } else if (word == "width") {
      sample().widths[unescaped(first)] = number(line);
    } else {
      require(word == "probe");
      stored_.fingerprint = first;
    }
  }

  void add_bytes(Entry& entry, std::string_view bytes) const {
    // Growing by doubling would hold a huge reply twice. What is reserved and not used costs no memory.
    const std::size_t size = entry.bytes.size() + bytes.size();
    if (size > (1U << 20) && size > entry.bytes.capacity())
      entry.bytes.reserve(size + rest_.find("\n\n") + 1);
    entry.bytes += bytes;
  }

  void read_detail(std::string_view line) {
    require(!sample().entries.empty() && step_ != npos);
    Entry& entry = sample().entries.back();
    const std::string_view word = take(line, ' ');
    if (word == "|" || word == "=") {
      add_bytes(entry, valid(word == "|" ? unescape(line) : from_base64(line)));
    } else if (word == "timeout") {
      entry.timeout = true;
    } else if (word == "unsent") {
      entry.unsent = number(line);
    } else if (word == "died") {
      entry.died = unescaped(line);
    } else if (word == "datagram") {
      entry.datagrams.push_back(number(line));
    } else if (word == "status") {
      entry.status = number<int>(line);
    } else if (word == "alert") {
      entry.alert = unescaped(line);
    } else if (word == "remark") {
      entry.remarks.push_back(unescaped(line));
    } else if (word == "after") {
      entry.after = Duration{number<Duration::rep>(line)};
    } else if (word == "clock") {
      entry.clock = WallTime{Duration{number<Duration::rep>(line)}};
    } else if (word == "sent") {
      entry.sent = unescaped(line);
    } else {
      require(word == "unmet");
      entry.unmet.push_back(unescaped(line));
    }
  }

  StoredCapture stored_;
  std::string_view rest_;
  std::size_t line_number_ = 1;
  std::size_t step_ = 0;  ///< From 1; npos after `same-as`, which ends a sample.
};

}  // namespace

StoredCapture parse_capture(std::string text) {
  // A reply's CR is escaped, so a raw one comes from a checkout that changed the line ends.
  if (text.find('\r') != npos) std::erase(text, '\r');
  return Parser{}.parse(checked_body(text));
}

}  // namespace wireprobe
