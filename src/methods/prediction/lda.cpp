#include "methods/prediction/lda.h"

#include <cmath>

#include "linalg/dense.h"
#include "linalg/svd.h"

namespace loadstone {
namespace {

// From squared distances to probabilities, in place.
void to_posterior(Output block, const Vector& log_prior, int* best) {
  auto values = view(block).array();
  values = (0.5 * values).rowwise() - log_prior.transpose().array();
  kernels().least_columns(block, best);
  const Eigen::ArrayXd top = Eigen::ArrayXd::NullaryExpr(
      block.rows, [&](Index i) { return values(i, std::max(best[i], 0)); });
  Eigen::ArrayXd total = Eigen::ArrayXd::Zero(block.rows);
  for (Index j = 0; j < block.cols; ++j) {
    const Eigen::ArrayXd shortfall = top - values.col(j);
    values.col(j) = shortfall.max(-700).exp();
    values.col(j) = (shortfall < -700).select(0, values.col(j));
    total += values.col(j);
  }
  values.colwise() *= total.inverse().eval();
  for (Index i = 0; i < block.rows; ++i) {
    if (best[i] < 0) values.row(i).setConstant(std::nan(""));
  }
}

// out = ab, where column j of b is 0 from row j + 1 + `below` on.
void times_upper(Input a, Input b, Index below, Output out) {
  const Index strip = b.cols > 200 ? 48 : 8;
  for (Index j = 0; j < b.cols; j += strip) {
    const Index width = std::min(strip, b.cols - j);
    const Index depth = j + width + below;
    kernels().multiply(a.columns(0, depth), b.columns(j, width).rows_from(0, depth),
                       out.columns(j, width), false);
  }
}

// Without a row, a direction that keeps less than this share of its variance has none.
constexpr double kLeastKept = 1e-8;

// The whitened direction that is lost with the first column in which the whitened residual `u`
// uses up all the `room`. That column depends on earlier ones in the other rows.
Vector lost_direction(const Matrix& whitening, const Vector& u, double room) {
  Index last = 0;
  for (; last + 1 < u.size(); ++last) {
    room -= u[last] * u[last];
    if (room <= 0) break;
  }
  Index column = whitening.rows() - 1;
  while (whitening(column, last) == 0) --column;
  return whitening.row(column).stableNormalized();
}

}  // namespace

GroupMoments group_moments(const Table& table, const int* groups, Index count, bool separate) {
  const Index p = table.cols();
  Scaling scaling = guess_scaling(table, Vector::Constant(p, std::nan("")));
  GroupMoments result;
  // A second try, on exact sizes, is for the rare column whose unit a sample of rows misjudges.
  for (int attempt = 0; attempt < 2; ++attempt) {
    const RowSource z = rows_of(table, scaling);
    const GroupMeans found = group_means(z, groups, count, table.weights);
    const Vector unit = scaling.multiplier.cwiseInverse();
    result.sizes = found.sizes;
    result.means = (found.means * unit.asDiagonal()).rowwise() + scaling.center.transpose();
    const RowSource residuals = weighted(within_groups(z, groups, found.means), table.weights);
    if (separate) {
      result.parts = group_grams(residuals, groups, count);
      result.within.correlation = Matrix::Zero(p, p);
      for (Index g = 0; g < count; ++g)
        result.within.correlation += result.parts.middleCols(g * p, p);
    } else {
      result.within.correlation = gram(residuals);
    }
    const auto squares = result.within.correlation.diagonal().array().eval();
    result.within.sd = to_cosines(result.within.correlation).cwiseProduct(unit);
    const Vector inverse = (squares > 0).select(squares.rsqrt(), 0);
    for (Index j = 0; j < result.parts.cols(); ++j)
      result.parts.col(j).array() *= inverse.array() * inverse[j % p];
    if ((squares > 1e-200 && squares < 1e200).all()) break;
    const Moments exact = column_moments(table, Vector::Constant(p, std::nan("")));
    if (!exact.sd.allFinite()) return {found.sizes, result.means, exact, Matrix()};
    scaling = {exact.center, exact.sd.unaryExpr(&normaliser)};
  }
  return result;
}

// After whitening, the discriminants are the principal axes of the weighted group means.
Discriminants discriminants(const GroupMoments& moments, double freedom, const Vector& between,
                            double tolerance, const Table* table, const int* groups) {
  const Vector inverse_sd = moments.within.sd.cwiseInverse();
  const Vector middle = moments.means.transpose() * between / between.sum();
  const Matrix offsets = moments.means.rowwise() - middle.transpose();
  const Vector largest_means = moments.means.cwiseAbs().colwise().maxCoeff();
  Vector noise = rounding_noise(largest_means, inverse_sd * std::sqrt(freedom));
  if (table == nullptr) noise.array() += kRootNoise;
  noise = noise.cwiseMax(tolerance);
  const auto root = [&] {
    if (table == nullptr) return square_root(moments.within.correlation);
    const Scaling scaling{middle, inverse_sd};
    const Matrix means = offsets * inverse_sd.asDiagonal();
    const RowSource residuals = within_groups(rows_of(*table, scaling), groups, means);
    return data_root(weighted(residuals, table->weights), moments.within.correlation);
  };
  std::optional<Whitening> found = quick_whitening(moments.within.correlation, noise);
  if (!found) found = ordered_qr(root(), noise);
  const Index rank = found->inverse.rows();
  if (rank == 0) return {};

  Discriminants result{found->weights(inverse_sd * std::sqrt(freedom), found->inverse), Matrix(),
                       Vector(), found->null_vectors};
  const FullSvd svd =
      full_svd(between.cwiseSqrt().asDiagonal() * product(offsets, result.whitening), false);
  const Index most = std::min(rank, moments.means.rows() - 1);
  result.strength = svd.values.head(most);
  result.scaling = product(result.whitening, svd.right.leftCols(most));
  for (auto column : result.scaling.colwise()) {
    column *= sign_of_largest(column.cwiseProduct(moments.within.sd));
  }
  return result;
}

void classify(const RowSource& scores, const Matrix& centroids, const Vector& prior,
              Output posterior, int* best) {
  const Matrix queries = centroids.transpose();
  const Vector log_prior = prior.unaryExpr([](double x) { return std::log(x); });
  Pass(scores, 384, 200 * prior.size() / scores.cols).run([&](Index first, Output block, int) {
    const Output part = posterior.rows_from(first, block.rows);
    for (Index j = 0; j < part.cols; ++j)
      kernels().distances(block, &queries(0, j), Metric::kSquared, part.column(j));
    to_posterior(part, log_prior, best + first);
  });
}

// In whitened space, let u be a row less its group's mean, v the row less another mean, f the
// degrees of freedom, w the row's weight and c = n / (n - w) for its group's size n. Without the
// row the covariance is (f I - cw uu') / (f - w), so by Sherman and Morrison its squared distance
// is
//   (f - w) / f * (v'v + cw (u'v)^2 / (f - cw u'u)),
// and its own group's mean moves so that v = c u. Where cw u'u = f, that covariance is singular,
// and the column that a refit would drop is first projected out.
void leave_one_out(const Table& table, const int* groups, const GroupMoments& moments,
                   const Matrix& whitening, double freedom, const Vector& prior,
                   const Vector& own_weights, Output posterior, int* best) {
  const Index count = prior.size();
  const Index rank = whitening.cols();
  const Scaling scaling{moments.means.row(0), Vector::Ones(table.cols())};
  const Matrix offsets = moments.means.rowwise() - moments.means.row(0);
  const Matrix means = product(offsets, whitening).transpose();
  Matrix apart(count, count);
  for (Index j = 0; j < count; ++j)
    apart.col(j) = (means.colwise() - means.col(j)).colwise().squaredNorm();
  const Vector log_prior = prior.unaryExpr([](double x) { return std::log(x); });

  const RowSource residuals = within_groups(rows_of(table, scaling), groups, offsets);
  Pass(residuals, product_rows(table.cols()), rank, rank + count + 1)
      .run([&](Index first, Output block, int) {
        const Output white = block.columns(block.cols, rank);
        const Output along = block.columns(block.cols + rank, count);
        double* own = block.column(block.cols + rank + count);
        times_upper(block, input(whitening), block.cols - rank, white);
        kernels().multiply(white, input(means), along, false);
        kernels().row_squares(white, own);
        Vector nearer;
        for (Index i = 0; i < block.rows; ++i) {
          const int a = groups[first + i];
          const double w = own_weights[first + i];
          const bool alone = moments.sizes[a] <= w * (1 + 1e-9);
          const double c = alone ? 0 : moments.sizes[a] / (moments.sizes[a] - w);
          const double shrink = alone ? 1 : std::max(freedom - w, 1.0) / freedom;
          const double* gaps = &apart(0, a);
          if (c * w * own[i] >= (1 - kLeastKept) * freedom) {
            const Vector u = view(white).row(i);
            const Vector lost = lost_direction(whitening, u, (1 - kLeastKept) * freedom / (c * w));
            const Vector across = means.transpose() * lost;
            const double out = u.dot(lost);
            own[i] -= out * out;
            view(along).row(i) -= out * across.transpose();
            nearer = apart.col(a).array() - (across.array() - across[a]).square();
            gaps = nearer.data();
          }
          const double lever = c * w / std::max(freedom - c * w * own[i], 1e-12 * freedom);
          for (Index j = 0; j < count; ++j) {
            const double lean = along.column(a)[i] - along.column(j)[i];
            const double uv = j == a ? c * own[i] : own[i] + lean;
            const double vv = j == a ? c * uv : uv + lean + gaps[j];
            posterior.column(j)[first + i] =
                j == a && alone ? HUGE_VAL : shrink * (vv + lever * uv * uv);
          }
        }
        to_posterior(posterior.rows_from(first, block.rows), log_prior, best + first);
      });
}

// With the letters of leave_one_out(), and d the row's squared distance from its own group, leaving
// it out multiplies the determinant by (f / (f - w))^p (1 - cwd / f).
void classify_quadratic(const Table& table, const QuadraticRule& rule, const Membership* left_out,
                        Output posterior, int* best) {
  const Index p = table.cols();
  const Index count = rule.prior.size();
  const Scaling scaling{rule.means.row(0), Vector::Ones(p)};
  const Vector log_prior = rule.prior.unaryExpr([](double x) { return std::log(x); });
  const RowSource z = rows_of(table, scaling);
  Pass(z, product_rows(3 * p), p * count, 2 * p).run([&](Index first, Output block, int) {
    const Output centred = block.columns(p, p);
    const Output white = block.columns(2 * p, p);
    const Output part = posterior.rows_from(first, block.rows);
    for (Index g = 0; g < count; ++g) {
      for (Index j = 0; j < p; ++j) {
        kernels().standardise_real(block.column(j), block.rows, rule.means(g, j) - rule.means(0, j),
                                   1, centred.column(j), block.column(j));
      }
      times_upper(centred, input(rule.whitening.middleCols(g * p, p)), 0, white);
      kernels().row_squares(white, part.column(g));
    }
    for (Index i = 0; left_out != nullptr && i < block.rows; ++i) {
      const int g = left_out->groups[first + i];
      const double w = left_out->own_weights[first + i];
      const double f = left_out->freedom[g];
      const double c = left_out->sizes[g] / (left_out->sizes[g] - w);
      double& d = part.column(g)[i];
      const double kept = 1 - c * w * d / f;
      d = f > w && kept > 1e-12
              ? (f - w) / f * c * c * d / kept + p * std::log(f / (f - w)) + std::log(kept)
              : HUGE_VAL;
    }
    view(part).rowwise() += rule.log_determinants.transpose();
    to_posterior(part, log_prior, best + first);
  });
}

}  // namespace loadstone
