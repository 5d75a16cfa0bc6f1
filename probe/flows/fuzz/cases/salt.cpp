#include "probe/flows/fuzz/cases/salt.hpp"

#include "probe/flows/fuzz/cases/request.hpp"
#include "probe/model/ascii.hpp"
#include "probe/model/text.hpp"

namespace wireprobe {
namespace {

/// In either case, since some operators change that.
void exchange(Bytes& bytes, std::string_view from, std::string_view to) {
  const auto overwrite = [&](std::string_view old, std::string_view text) {
    for (std::size_t at = bytes.find(old); at != Bytes::npos; at = bytes.find(old, at + old.size())) {
      bytes.replace(at, old.size(), text);
    }
  };
  overwrite(from, to);
  overwrite(to_upper(from), to_upper(to));
}

}  // namespace

Probe salted(Probe probe, const std::vector<Bytes>& names) {
  for (const Bytes& name : names) rename(probe, name, name + Bytes(salt));
  return probe;
}

Probe unsalted(Probe probe) {
  constexpr std::size_t most_uses = 256;
  for (const std::size_t step : mutable_steps(probe)) {
    for (const Bytes& text : {Bytes(salt), to_upper(salt)}) {
      for (std::size_t use = 0; use < most_uses && replace_text(probe, step, text, "");) ++use;
    }
  }
  return probe;
}

std::vector<Span> salted_names(std::string_view bytes) {
  std::vector<Span> names;
  for (std::size_t at = bytes.find(salt); at != Bytes::npos; at = bytes.find(salt, at + 1)) {
    Span name{at, at + salt.size()};
    while (name.begin > 0 && (is_alphanumeric(bytes[name.begin - 1]) || bytes[name.begin - 1] == '/'))
      --name.begin;
    names.push_back(name);
  }
  return names;
}

OwnSalt::OwnSalt(std::size_t number) : own_(salt) {
  for (std::size_t index = 2; index < own_.size(); ++index, number /= 26) {
    own_[index] = static_cast<char>('a' + number % 26);
  }
}

void OwnSalt::put_into(Probe& probe) const {
  for (Step& step : probe.steps)
    for_each_part(step.parts, [&](Part& part) { exchange(part.bytes, salt, own_); });
}

void OwnSalt::take_out_of(Transcript& transcript) const {
  for (Entry& entry : transcript.entries) {
    exchange(entry.bytes, own_, salt);
    if (entry.sent) exchange(*entry.sent, own_, salt);
  }
}

}  // namespace wireprobe
