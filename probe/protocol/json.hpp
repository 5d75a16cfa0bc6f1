#pragma once

// To be deleted: include probe/protocol/json/syntax.hpp.
#include "probe/protocol/json/syntax.hpp"
