#include "methods/components/pca.h"

#include <cmath>

#include "linalg/dense.h"
#include "linalg/svd.h"

namespace loadstone {

Pca::Pca(const Table& table, const Moments& moments, const Vector& scale, Index wanted)
    : table_(table),
      wide_(moments.correlation.size() == 0),
      unit_(moments.sd.cwiseQuotient(scale).maxCoeff()),
      scaling_{moments.center, (scale * unit_).cwiseInverse()} {
  if (wide_) {
    const RowSource transposed = columns_of(table_, scaling_);
    const Matrix products = gram(transposed);
    row_squares_ = products.diagonal() * unit_ * unit_;
    singular_ = right_singular(transposed, products, wanted);
  } else {
    const Vector lengths =
        moments.sd.cwiseProduct(scaling_.multiplier) * std::sqrt(table.count() - 1);
    Matrix products = fresh_matrix(table.cols(), table.cols());
    products = lengths.asDiagonal() * moments.correlation * lengths.asDiagonal();
    singular_ =
        right_singular(weighted(rows_of(table_, scaling_), table.weights), products, wanted);
  }
}

Vector Pca::sdev() const { return singular_.values * (unit_ / std::sqrt(table_.count() - 1)); }

void Pca::components(MatrixSlot rotation, Output scores, double* row_squares) const {
  if (wide_) return wide_components(rotation, scores, row_squares);
  for (Index j = 0; j < rotation.cols(); ++j) {
    rotation.col(j) = singular_.vectors.col(j) * sign_of_largest(singular_.vectors.col(j));
  }
  if (scores.data == nullptr) return;
  const Scaling scaling{scaling_.center, scaling_.multiplier * unit_};
  project(rows_of(table_, scaling), rotation, scores, row_squares);
}

// Z' = V S U', so the rotation is the left factor of Z' and the scores are U S.
void Pca::wide_components(MatrixSlot rotation, Output scores, double* row_squares) const {
  left_singular(columns_of(table_, scaling_), singular_, rotation);
  Matrix all_scores = singular_.vectors.leftCols(rotation.cols()) *
                      (singular_.values.head(rotation.cols()) * unit_).asDiagonal();
  if (table_.weights != nullptr) all_scores.array().colwise() /= table_.weight_roots().array();
  for (Index j = 0; j < rotation.cols(); ++j) {
    const double sign = sign_of_largest(rotation.col(j));
    rotation.col(j) *= sign;
    if (scores.data != nullptr)
      Vector::Map(scores.column(j), scores.rows) = sign * all_scores.col(j);
  }
  for (Index i = 0; row_squares != nullptr && i < table_.rows; ++i) {
    row_squares[i] = row_squares_[i] / weight_of(table_.weights, i);
  }
}

MomentComponents moment_components(const Matrix& correlation, const Vector& sd, Index wanted) {
  const double unit = sd.maxCoeff();
  Spectrum spectrum =
      symmetric_eigen((sd / unit).asDiagonal() * correlation * (sd / unit).asDiagonal(), wanted);
  Matrix rotation = spectrum.vectors.leftCols(wanted);
  for (auto column : rotation.colwise()) column *= sign_of_largest(column);
  return {unit * spectrum.values.cwiseMax(0).cwiseSqrt(), std::move(rotation), spectrum.values};
}

}  // namespace loadstone
