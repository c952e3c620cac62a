// Gathers the kernel bodies for one build. All of them have internal linkage, so the linker can
// never hand one build's code to another.
#pragma once

#include "kernels/columns.h"
#include "kernels/distances.h"
#include "kernels/products.h"
#include "kernels/sparse.h"

namespace loadstone {
namespace {

constexpr Kernels kernel_table(const char* name) noexcept {
  Kernels table{};
  table.name = name;
  table.standardise_real = standardise_real;
  table.standardise_whole = standardise_whole;
  table.add_cross = add_cross;
  table.multiply = multiply;
  table.power_sums = power_sums;
  table.row_squares = row_squares;
  table.update_and_apply = update_and_apply;
  table.quartic_column = quartic_column;
  table.distances = distances;
  table.box_distances = box_distances;
  table.listed_distances = listed_distances<double>;
  table.listed_distances_single = listed_distances<float>;
  table.least_few = least_few;
  table.least_columns = least_columns;
  table.sparse_scatter = sparse_product<false>;
  table.sparse_gather = sparse_product<true>;
  return table;
}

}  // namespace
}  // namespace loadstone
