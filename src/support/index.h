#pragma once

#include <cstddef>

namespace loadstone {

using Index = std::ptrdiff_t;

}  // namespace loadstone
