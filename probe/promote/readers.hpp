#pragma once

#include "probe/promote/reading.hpp"

// The readers of the runtimes that are worth trying at one level of a reply.

namespace wireprobe {

/// The ways to cut a piece into the children of `parent` or, with none, a reply into its messages.
Readings cuttings(const Sample& sample, const Reading& from, const Node* parent);

/// The ways to take a named or a fixed part out of a piece.
Readings takings(const Reading& from, const Node& node);

/// The ways to get just `span` of the piece that `outer` gives.
Readings narrowed(const Sample& sample, const Reading& outer, std::string_view piece, Span span, Kind kind);

/// Whether a piece is the node's value, or all of the node.
bool is_piece_of(const Node& node, const Bytes& piece);

bool is_text(std::string_view bytes);

inline double number(std::size_t count) { return static_cast<double>(count); }

}  // namespace wireprobe
