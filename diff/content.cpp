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

/// Whether the steady parts of a span come in another order in some other reply, as the members of an object
/// do if a server shuffles its keys.
bool is_shuffled(std::string_view bytes, Span span, const std::vector<Span>& noise,
                 const std::vector<std::string_view>& others) {
  return std::ranges::any_of(others, [&](std::string_view other) {
    std::size_t at = 0;
    for (auto part = std::ranges::upper_bound(noise, span.begin, {}, &Span::end);
         part != noise.end() && part->end < span.end; ++part) {
      const Span steady{part->end, part + 1 == noise.end() ? span.end : std::min(span.end, part[1].begin)};
      at = other.find(steady.of(bytes), at);
      if (at == Bytes::npos) return true;
      at += steady.size();
    }
    return false;
  });
}

/// The words of a shuffled span, sorted. A quoted key counts as noise there, but is kept if every reply has
/// it.
Bytes in_any_order(std::string_view bytes, Span span, std::vector<Span> noise,
                   const std::vector<std::string_view>& others) {
  constexpr std::size_t most_searched = 1000;
  if (noise.size() <= most_searched) {
    std::erase_if(noise, [&](Span part) {
      const std::string_view text = part.of(bytes);
      const auto has_it = [&](std::string_view other) { return other.find(text) != Bytes::npos; };
      return text.starts_with('"') && std::ranges::all_of(others, has_it);
    });
  }
  const Bytes text = steady_text(bytes, span, noise, " ");
  std::multiset<std::string_view> words;
  for (auto end = text.begin(); end != text.end();) {
    const auto begin = std::find_if(end, text.end(), is_alphanumeric);
    end = std::find_if_not(begin, text.end(), is_alphanumeric);
    if (begin != end) words.emplace(begin, end);
  }
  Bytes sorted = "in any order:";
  for (const std::string_view word : words) sorted.append(" ").append(word);
  return brief(sorted);
}

std::vector<std::string_view> replies_at(const Capture& capture, const Occurrence& place) {
  std::vector<std::string_view> replies;
  for (const std::size_t sample : telling_samples(capture)) {
    if (const Entry* entry = find_entry(capture.samples[sample], place.step, place.conn))
      replies.emplace_back(entry->bytes);
  }
  return replies;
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
  if ((is_whole || marks.size() == 1) && !place.amid_noise && spelling != Spelling::format_1 &&
      !unsteady.spans.empty()) {
    const Span span = is_whole ? Span{0, entry.bytes.size()} : marks.front();
    const auto replies = replies_at(recording_.captures[place.probe][server], place);
    if (is_shuffled(entry.bytes, span, unsteady.spans, replies))
      return in_any_order(entry.bytes, span, unsteady.spans, replies) +
             (is_whole ? ", " + ending_words(entry) : "");
  }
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
