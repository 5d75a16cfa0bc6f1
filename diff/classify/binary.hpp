#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "probe/model/basics.hpp"

namespace wireprobe {

/// One place where byte strings of no known format differ.
struct BytesDifference {
  Bytes subject;  ///< "byte 3", counted from 0.
  Bytes topic;    ///< With the first byte too, which in most protocols is the type of the message.
  /// For each string, exactly its bytes that differ here. An empty span stands for bytes that it lacks.
  std::vector<std::vector<Span>> marks;
  /// For each string, its bytes from the first mark to the last. Equal just for those that agree here.
  std::vector<std::string_view> contents;
};

/// Aligns the strings, and returns where they differ, in order. Strings that agree in all places are equal.
/// Differences a few bytes apart are one place, and so is a length with the bytes that it counts. Strings
/// that differ in many places are unrelated, and get one. Linear.
std::vector<BytesDifference> binary_differences(std::span<const std::string_view> values);

}  // namespace wireprobe
