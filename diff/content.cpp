#include "diff/content.hpp"

#include <algorithm>
#include <set>

#include "diff/samples.hpp"
#include "probe/model/ascii.hpp"
#include "probe/protocol/values.hpp"

namespace wireprobe {
namespace {

constexpr std::string_view noise_sign = "${*}";

bool holds_noise(std::string_view text) { return text.find(noise_sign) != Bytes::npos; }

/// The bytes of a span, with `sign` for each unsteady part. A whole line that is ignored, as a header can be
/// whether it is there or not, leaves nothing.
Bytes steady_text(std::string_view bytes, Span span, const std::vector<Span>& unsteady,
                  std::string_view sign) {
  Bytes text;
  for (auto part = std::ranges::upper_bound(unsteady, span.begin, {}, &Span::end);
       part != unsteady.end() && part->begin < span.end; ++part) {
    if (part->begin > span.begin) text += Span{span.begin, part->begin}.of(bytes);
    if (!part->of(bytes).ends_with('\n')) text += sign;
    span.begin = std::min(part->end, span.end);
  }
  return text.append(span.of(bytes));
}

std::string_view sign_for(Contents::Spelling spelling) {
  return spelling == Contents::Spelling::format_1 ? "*" : noise_sign;
}

/// Noise makes all of a compressed body unsteady, so what is steady inside it is added.
Bytes whole_reply(const Entry& entry, const Unsteady& unsteady, Contents::Spelling spelling) {
  Bytes text = steady_text(entry.bytes, {0, entry.bytes.size()}, unsteady.spans, sign_for(spelling));
  for (const auto& [bytes, noise] : unsteady.decoded) {
    if (spelling != Contents::Spelling::format_1)
      text += " decoded as " + steady_text(*bytes, {0, bytes->size()}, noise, noise_sign);
  }
  const Bytes datagrams =
      entry.datagrams.size() > 1 ? " in " + count_of(entry.datagrams.size(), "datagram") : "";
  return (entry.bytes.empty() ? "nothing" : brief(text)) + datagrams + ", " + ending_words(entry);
}

Bytes marked_text(std::string_view bytes, const std::vector<Span>& marks, const std::vector<Span>& noise,
                  Contents::Spelling spelling) {
  std::set<Bytes> known;
  Bytes text;
  for (const Span mark : marks) {
    const Bytes part = steady_text(bytes, mark, noise, sign_for(spelling));
    if (spelling != Contents::Spelling::anywhere || known.insert(part).second)
      text.append(text.empty() ? "" : " ").append(part);
  }
  return text;
}

std::vector<Span> noise_in(const Decoded& part, const Unsteady& unsteady) {
  for (const auto& [bytes, noise] : unsteady.decoded) {
    if (*bytes == *part.bytes) return noise;
  }
  return {};
}

/// Takes a run of digits and noise off the front of `text`, or else one byte.
std::string_view take_number(std::string_view& text) {
  std::size_t size = 0;
  while (size < text.size() && (is_digit(text[size]) || text.substr(size).starts_with(noise_sign)))
    size += is_digit(text[size]) ? 1 : noise_sign.size();
  const std::string_view taken = text.substr(0, std::max<std::size_t>(size, 1));
  text.remove_prefix(taken.size());
  return taken;
}

constexpr std::string_view after = " after ";

/// "closes after 5s"
Bytes timed_event(std::string_view event, Duration time) {
  return Bytes(event)
      .append(after)
      .append(std::to_string(std::chrono::round<std::chrono::seconds>(time).count()))
      .append("s");
}

std::pair<std::string_view, Duration> read_timed_event(std::string_view words) {
  const std::size_t at = words.rfind(after);
  const auto time = at == Bytes::npos ? std::nullopt : parse_duration(words.substr(at + after.size()));
  return {time ? words.substr(0, at) : words, time.value_or(Duration{})};
}

}  // namespace

std::vector<Deed> Contents::deeds(const Occurrence& place, Spelling spelling) const {
  std::vector<Deed> deeds;
  for (const Group& group : place.groups) {
    for (std::size_t member = 0; member < group.servers.size(); ++member) {
      Bytes did = content(place, group, member, spelling);
      auto deed = std::ranges::find(deeds, did, &Deed::did);
      if (deed == deeds.end()) deed = deeds.insert(deed, {{}, std::move(did)});
      const std::string& name = recording_.servers[group.servers[member]];
      if (std::ranges::count(deed->servers, name) == 0) deed->servers.push_back(name);
    }
  }
  return deeds;
}

Bytes Contents::content(const Occurrence& place, const Group& group, std::size_t member,
                        Spelling spelling) const {
  const std::size_t server = group.servers[member];
  const auto has_server = [&](const Group& other) { return std::ranges::count(other.servers, server) > 0; };
  if (std::ranges::count_if(place.groups, has_server) > 1) return "varies";
  const Transcript& sample = recording_.captures[place.probe][server].samples[group.sample(member)];
  const Entry* found = find_entry(sample, place.step, place.conn);
  const Entry silence;
  const Entry& entry = found != nullptr ? *found : silence;
  if (place.kind == Kind::timing) return timed_event(place.topic, entry.after.value_or(Duration{}));
  const std::vector<Span>& marks = group.marks[member];
  const bool is_whole =
      place.whole_reply && !(place.kind == Kind::expectation && group.label == "as expected");
  if (!is_whole && std::ranges::all_of(marks, [](Span mark) { return mark.size() == 0; })) return group.label;

  const Unsteady unsteady = unsteady_.in(place.probe, server, group.sample(member), place.step, place.conn);
  if (is_whole) return whole_reply(entry, unsteady, spelling);
  const Decoded* decoded = group.decoded_of(member);
  const Bytes text = decoded != nullptr ? marked_text(*decoded->bytes, decoded->marks,
                                                      noise_in(*decoded, unsteady), spelling)
                                        : marked_text(entry.bytes, marks, unsteady.spans, spelling);
  // Where noise differs in its shape, the label says how.
  if (place.amid_noise && text.find(sign_for(spelling)) != Bytes::npos)
    return brief(text + " as " + group.label);
  return text.empty() ? group.label : brief(text);
}

Bytes style_name(const Group& group) { return group.gist.empty() ? "its own way" : group.gist; }

bool has_noise(const std::vector<Deed>& deeds) { return std::ranges::any_of(deeds, holds_noise, &Deed::did); }

bool is_same_content(Kind kind, std::string_view accepted, std::string_view now) {
  if (kind == Kind::timing) {
    const auto [accepted_event, accepted_time] = read_timed_event(accepted);
    const auto [event, time] = read_timed_event(now);
    return accepted_event == event && !are_far_apart(accepted_time, time);
  }
  const auto is_number = [](std::string_view run) { return is_digit(run.front()) || holds_noise(run); };
  while (!accepted.empty() && !now.empty()) {
    const std::string_view then = take_number(accepted);
    const std::string_view today = take_number(now);
    const bool is_noise = is_number(then) && is_number(today) && (holds_noise(then) || holds_noise(today));
    if (then != today && !is_noise) return false;
  }
  return accepted.empty() && now.empty();
}

}  // namespace wireprobe
