#pragma once

#include <map>
#include <optional>
#include <vector>

#include "diff/noise/chance.hpp"

namespace wireprobe::noise {

/// The field in which one sample of a probe first had each varying text, such as the id of a new order.
using FirstFields = std::map<Bytes, Bytes, std::less<>>;

/// The samples of a field in which at least one server differs from itself.
struct VaryingField {
  Bytes name;
  bool is_text = true;
  /// An id in a binary field of fixed width. It names something, so how large it tends to be means nothing.
  bool is_binary_id = false;
  Sampling sampling;
  std::vector<std::string_view> values;
  std::vector<std::optional<WallTime>> clocks;  ///< By value.
  Duration slack{};                             ///< As in Circumstances.
  std::vector<FirstFields*> first_fields;       ///< By value. This field's texts are added to them.
};

/// Some parts of a field, and which servers differ in them.
struct MarkedContrast : Contrast {
  std::vector<Bytes> labels;             ///< By value.
  std::vector<std::vector<Span>> marks;  ///< By value.
};

/// A varying field, sorted into what is a finding and what is left.
struct Sifted {
  MarkedContrast difference;   ///< In steady text, or in a trait. Its labels are the same in every run.
  MarkedContrast instability;  ///< Parts that vary on some servers only.
  std::vector<std::vector<Span>> varying;  ///< By value: the parts in which any server varies.
};

Sifted sift(const VaryingField& field);

}  // namespace wireprobe::noise
