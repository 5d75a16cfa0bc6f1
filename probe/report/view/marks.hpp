#pragma once

#include <vector>

#include "probe/report/view/finding_view.hpp"

namespace wireprobe {

/// Cuts marks that cover whole messages down to what decides their outcome, such as a status code. With no
/// such mark, it points at the start of the last message.
std::vector<Span> deciding_marks(std::string_view reply, const std::vector<Span>& marks);

/// Cuts a mark that is too long to show down to the parts in which it differs from the other groups'.
void narrow_long_marks(std::vector<GroupView>& groups);

}  // namespace wireprobe
