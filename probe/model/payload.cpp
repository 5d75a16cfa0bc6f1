// The functions of probe.hpp that turn parts into bytes.
#include <fmt/format.h>

#include <algorithm>

#include "probe/model/probe.hpp"

namespace wireprobe {
namespace {

Bytes repeated(Bytes bytes, std::size_t times) {
  if (times == 1 || bytes.empty()) return bytes;
  const std::size_t total = bytes.size() * times;
  bytes.reserve(total);
  while (bytes.size() < total) bytes.append(bytes, 0, total - bytes.size());
  bytes.resize(total);
  return bytes;
}

Bytes length_of(const Part& part, std::size_t size) {
  const std::int64_t length = static_cast<std::int64_t>(size) + part.plus;
  if (const auto spelt = spell_length(part.spelling, length)) return *spelt;
  throw Error(fmt::format("the length {} does not fit in {}", length, name_of(part.spelling)));
}

struct Maker {
  std::string_view eol;
  const Values& values;
  const Supplier& supply;

  Bytes all(const std::vector<Part>& parts) const {
    Bytes whole;
    for (const Part& part : parts) whole += repeated(one(part), part.repeat);
    return whole;
  }

  Bytes one(const Part& part) const {
    switch (part.form) {
      case Part::Form::send: return fill(part.bytes, values);
      case Part::Form::line: return fill(part.bytes, values).append(eol);
      case Part::Form::hex:
      case Part::Form::file: return part.bytes;
      case Part::Form::host: return supply ? supply(part) : fill(part.bytes, values);
      case Part::Form::cookies:
      case Part::Form::command: return supply ? supply(part) : Bytes{};
      case Part::Form::length: {
        const Bytes between = all(part.between);
        const Bytes content = all(part.of);
        return length_of(part, content.size()) + between + content;
      }
    }
    return {};
  }
};

std::size_t times(std::size_t size, std::size_t count) {
  return count != 0 && size > largest_payload_size / count ? largest_payload_size : size * count;
}

std::size_t size_of(const std::vector<Part>& parts, std::string_view eol);

std::size_t size_of(const Part& part, std::string_view eol) {
  switch (part.form) {
    case Part::Form::send:
    case Part::Form::hex:
    case Part::Form::file:
    case Part::Form::host: return part.bytes.size();
    case Part::Form::line: return part.bytes.size() + eol.size();
    case Part::Form::cookies:
    case Part::Form::command: return 0;
    case Part::Form::length: {
      const std::size_t content = size_of(part.of, eol);
      return length_of(part, content).size() + size_of(part.between, eol) + content;
    }
  }
  return 0;
}

std::size_t size_of(const std::vector<Part>& parts, std::string_view eol) {
  std::size_t size = 0;
  for (const Part& part : parts)
    size = std::min(size + times(size_of(part, eol), part.repeat), largest_payload_size);
  return size;
}

}  // namespace

Bytes payload(const Step& step, std::string_view eol, const Values& values, const Supplier& supply) {
  return repeated(Maker{eol, values, supply}.all(step.parts), step.repeat);
}

std::size_t payload_size(const Step& step, std::string_view eol) {
  return times(size_of(step.parts, eol), step.repeat);
}

bool is_computed(const Step& step) {
  return std::ranges::any_of(step.parts, [](const Part& part) { return part.form >= Part::Form::length; });
}

}  // namespace wireprobe
