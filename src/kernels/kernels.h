// The hot loops. Each is written once, in bodies.h, and compiled for every instruction set.
// Only pointers and sizes cross this boundary. Matrices are column-major.
#pragma once

#include <cstdint>
#include <vector>

#include "support/index.h"

#ifdef __x86_64__
#define LOADSTONE_HAS_AVX2
// The GCC 8 of R 4.1 for Windows writes unwind data for AVX-512 that won't assemble (GCC bug
// 65782).
#if !defined(_WIN32) || defined(__clang__) || __GNUC__ >= 10
#define LOADSTONE_HAS_AVX512
#endif
#endif

namespace loadstone {

// The rows that a pass will read next. While products work on the present block they fetch these
// into cache a few lines at a step, so that memory and arithmetic are busy at once.
struct Lookahead {
  const double* const* column = nullptr;  // The one being fetched.
  const double* const* end = nullptr;
  Index first_row = 0;
  Index last_row = 0;
  Index row = 0;
  Index lines_per_step = 0;
  Index steps = 0;  // Taken on this block, which sets the pace for the next.
};

template <class Number>
struct Panel {
  Number* data;
  Index rows;
  Index cols;
  Index stride;  // From one column to the next.
  Lookahead* ahead = nullptr;

  Number* column(Index j) const { return data + j * stride; }
  Panel columns(Index first, Index count) const {
    return {column(first), rows, count, stride, ahead};
  }
  Panel rows_from(Index first, Index count) const {
    return {data + first, count, cols, stride, ahead};
  }
  operator Panel<const double>() const { return {data, rows, cols, stride, ahead}; }
};
using Input = Panel<const double>;
using Output = Panel<double>;

// Entries begins[j] to ends[j] of each column j, whose rows start at `first_row`.
struct SparseBand {
  const int* begins;
  const int* ends;
  const int* positions;
  const double* values;
  Index cols;
  Index first_row;
};

struct PowerSums {
  double values;
  double squares;
};

enum class Metric { kSquared, kEuclidean, kManhattan };

constexpr Index kListed = 6;

struct Kernels {
  const char* name;

  // out = (x - shift) * multiplier. The smallest int is R's NA and gives NaN. `out` may be `x`.
  // Meanwhile n values from `next`, which need not exist, are fetched into cache.
  void (*standardise_real)(const double* x, Index n, double shift, double multiplier, double* out,
                           const double* next);
  void (*standardise_whole)(const int* x, Index n, double shift, double multiplier, double* out);

  // c += a'b. With `lower`, entries above the diagonal are left unspecified.
  void (*add_cross)(Input a, Input b, Output c, bool lower);

  // c = ab, or c += ab.
  void (*multiply)(Input a, Input b, Output c, bool add);

  // to += from x', and to = from x. Both dense matrices are a multiple of 8 high.
  void (*sparse_scatter)(SparseBand x, Input from, Output to);
  void (*sparse_gather)(SparseBand x, Input from, Output to);

  // The sums of wx and wx^2. `weights` may be null.
  PowerSums (*power_sums)(const double* x, const double* weights, Index n);

  // out[i] = the sum of squares of row i.
  void (*row_squares)(Input a, double* out);

  // On the first columns of the lower triangle of a symmetric a: a -= vw' + wv', then y = their
  // part of au, in one sweep.
  void (*update_and_apply)(Output a, const double* v, const double* w, const double* u, double* y);

  // out = x o (own x^2 + offsets + down |x|^2). Returns x'out.
  double (*quartic_column)(const double* x, const double* offsets, Index n, double own, double down,
                           double* out);

  // out[i] = the distance from `query` to row i of `points`. Returns the least.
  double (*distances)(Input points, const double* query, Metric metric, double* out);

  // The same to boxes, where row i of `low` and of `high` are opposite corners.
  double (*box_distances)(Input low, const double* high, const double* query, Metric metric,
                          double* out);

  // out[s] = the squared distance from `query` to column listed[s] of `points`, for kListed of
  // them.
  void (*listed_distances)(Input points, const int* listed, const double* query, double* out);
  void (*listed_distances_single)(Input points, const int* listed, const float* query, double* out);

  // Row i of `out` = the kListed - 1 least entries in row i of `scores`, in order, each with its
  // column in place of the bits of `mask`.
  void (*least_few)(Input scores, std::uint64_t mask, Output out);

  // out[i] = the column of the first least entry in row i, or -1 if that is not finite.
  void (*least_columns)(Input scores, int* out);
};

// The builds that this CPU can run, slowest first.
std::vector<const Kernels*> available_kernels();

void use_kernels(const Kernels& choice);
const Kernels& kernels();

extern const Kernels kBaselineKernels;
extern const Kernels kAvx2Kernels;
extern const Kernels kAvx512Kernels;

}  // namespace loadstone
