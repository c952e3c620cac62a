#include "kernels/prelude.h"

#ifdef LOADSTONE_HAS_AVX2
#include "kernels/unaligned.h"

#ifdef __clang__
#pragma clang attribute push(__attribute__((target("avx2,fma"))), apply_to = function)
#else
#pragma GCC push_options
#pragma GCC target("avx2,fma")
#endif

#define LOADSTONE_LANES 4
#include "kernels/bodies.h"

#ifdef __clang__
#pragma clang attribute pop
#else
#pragma GCC pop_options
#endif

const loadstone::Kernels loadstone::kAvx2Kernels = kernel_table("avx2");
#endif
