// Common factors of a correlation matrix.
#pragma once

#include <optional>

#include "linalg/matrix.h"

namespace loadstone {

enum class Extraction { kLikelihood, kLeastSquares, kPrincipalAxes, kComponents };

struct FactorSettings {
  Extraction method;
  Index factors;
  Matrix starts;     // Uniquenesses, a column for each start; may have no columns.
  Index own_starts;  // Further starts: the classical one, then varied ones.
  double lower;      // The least uniqueness.
  int most_steps;
};

struct FactorFit {
  Matrix loadings;
  Vector uniquenesses;
  double objective = 0;
  int evaluations = 0;
  bool converged = false;
  Vector objective_by_start;
};

// The best fit over all starts; the earliest wins a tie. Empty if the matrix is too singular for
// the method.
std::optional<FactorFit> extract_factors(const Matrix& correlation, const FactorSettings& settings);

// Maximum likelihood from a p x n matrix F with R = FF', in O(np) memory. The objective leaves out
// log|R|, which does not exist.
FactorFit wide_factors(const Matrix& factor, const FactorSettings& settings);

// R^-1 = root root'.
struct Precision {
  Matrix root;
  Vector unexplained;  // 1 - R^2 of each variable on the others.
  double log_determinant;

  Matrix inverse() const { return product(root, root.transpose()); }
};

// Empty unless `correlation` is clearly positive definite.
std::optional<Precision> precision_of(const Matrix& correlation);

// The dependencies b with correlation b = 0; see OrderedQr.
Matrix correlation_null_vectors(const Matrix& correlation);

}  // namespace loadstone
