// Every header that the kernel bodies use. A build includes this before it raises its target, so
// that no function shared with other files is compiled for AVX.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <cstring>
#include <limits>
#include <type_traits>

#ifdef __x86_64__
#include <immintrin.h>
#endif

#include "kernels/kernels.h"
