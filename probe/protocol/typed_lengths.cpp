#include "probe/protocol/typed_lengths.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "probe/model/ascii.hpp"
#include "probe/model/regex.hpp"

namespace wireprobe {
namespace {

constexpr std::size_t largest_step = std::size_t{1} << 20;

/// Steps of one connection that follow each other and compute no length.
class TypedRun {
 public:
  void add(std::size_t step, std::string_view bytes) {
    bytes_ += bytes;
    ends_.emplace(bytes_.size(), step);
  }

  void check(std::vector<Misfit>& misfits) const {
    static const Regex header{R"((?im)^content-length:[ \t]*(\d{1,15})[ \t]*\r?\n(?:[^\r\n]+\r?\n)*\r?\n)"};
    static const Regex next_message{R"(^(?:\x00|[A-Z-]+ \S+ HTTP/|Content-))"};
    static const Regex bulk{R"(\n\$(\d{1,15})\r\n)"};
    const std::string_view bytes = bytes_;
    each_length(header, misfits, "Content-Length says ", "body", [&](Span body) {
      const auto starts_message = [&](std::size_t at) {
        return at < bytes.size() && next_message.search(bytes.substr(at, largest_line));
      };
      const std::size_t step_end = ends_.lower_bound(body.begin)->first;
      const bool is_cut_off = step_end < body.end && starts_message(step_end);
      const bool fits = !is_cut_off && (ends_.contains(body.end) || starts_message(body.end));
      return fits ? body.size() : step_end - body.begin;
    });
    if (!bytes.starts_with('*')) return;
    each_length(bulk, misfits, "the RESP length says ", "string", [&](Span text) {
      if (text.end < bytes.size() && bytes.substr(text.end).starts_with("\r\n")) return text.size();
      return std::min(bytes.find("\r\n", text.begin), bytes.size()) - text.begin;
    });
  }

 private:
  static constexpr std::size_t largest_line = 8192;

  /// `measure` gives the size that the content seems to have, from the span that its length claims.
  template <typename Measure>
  void each_length(const Regex& length, std::vector<Misfit>& misfits, std::string_view says,
                   std::string_view noun, Measure measure) const {
    static const Regex name{R"(\$\{[A-Za-z_]\w*(?::\w+)?\})"};
    for (auto match = length.search(bytes_); match;) {
      const std::size_t stated = whole_number(match->group.of(bytes_)).value_or(0);
      const std::size_t begin = match->whole.end;
      const std::size_t size = measure(Span{begin, begin + stated});
      const std::string_view content = Span{begin, begin + size}.of(bytes_);
      const std::size_t step = ends_.upper_bound(match->group.begin)->second;
      if (const auto found = name.search(content)) {
        misfits.push_back({step, fmt::format("{}{}, but the size of the {} depends on {}", says, stated, noun,
                                             found->whole.of(content))});
      } else if (size != stated) {
        misfits.push_back(
            {step, fmt::format("{}{}, but the {} has {}", says, stated, noun, count_of(size, "byte"))});
      }
      match = length.search(bytes_, begin + size);
    }
  }

  Bytes bytes_;
  std::map<std::size_t, std::size_t> ends_;  ///< The step that ends at each offset.
};

bool is_typed(const Step& step, std::string_view eol) {
  return payload_size(step, eol) <= largest_step && std::ranges::none_of(step.parts, [](const Part& part) {
           return part.form == Part::Form::length || part.form == Part::Form::command;
         });
}

}  // namespace

std::vector<Misfit> misfit_lengths(const Probe& probe) {
  std::vector<Misfit> misfits;
  std::map<std::string, TypedRun> runs;
  for (std::size_t index = 0; index < probe.steps.size(); ++index) {
    const Step& step = probe.steps[index];
    if (step.action != Action::send) continue;
    if (is_typed(step, probe.settings.eol)) {
      runs[step.conn].add(index, payload(step, probe.settings.eol));
    } else if (const auto run = runs.extract(step.conn); run && is_computed(step)) {
      run.mapped().check(misfits);  // Before a large step, though, a length may well be right.
    }
  }
  for (const auto& [conn, run] : runs) run.check(misfits);
  std::ranges::stable_sort(misfits, {}, &Misfit::step);
  return misfits;
}

}  // namespace wireprobe
