#include "linalg/band.h"

#include <array>

#include "support/parallel.h"

namespace loadstone {
namespace {

constexpr Index kBand = 32;
constexpr Index kSlab = 3 * kBand;  // Columns that a thread takes at a time.

// a = (I - uu') a, for an `a` with few columns.
void reflect_from_left(const Eigen::Ref<const Vector>& u, Output a) {
  std::array<double, kBand> along{};
  const Input column{u.data(), u.size(), 1, u.size()};
  kernels().add_cross(a, column, {along.data(), a.cols, 1, kBand}, false);
  for (double& value : along) value = -value;
  kernels().multiply(column, {along.data(), 1, a.cols, 1}, a, true);
}

// a = a (I - uu'), for an `a` with few rows.
void reflect_from_right(const Eigen::Ref<const Vector>& u, Output a) {
  std::array<double, kBand> along{};
  const Output column{along.data(), a.rows, 1, kBand};
  kernels().multiply(a, {u.data(), u.size(), 1, u.size()}, column, false);
  for (double& value : along) value = -value;
  kernels().multiply(column, {u.data(), 1, u.size(), 1}, a, true);
}

// Entry (i, j) of a band, with room below it for a bulge, at [i - j, j].
using BandView = Eigen::Map<Matrix, 0, Eigen::OuterStride<>>;
BandView band_block(Matrix& band, Index i, Index j, Index rows, Index cols) {
  return {&band(i - j, j), rows, cols, Eigen::OuterStride<>(band.rows() - 1)};
}

// Calls body(first, count) on one part's runs of the columns from `start`. Their edges are the
// same for every start, so the squares that they cut from the diagonal can be kept whole.
template <class Body>
void for_slabs(Index start, Index end, Index part, Index parts, const Body& body) {
  for (Index slab = start / kSlab + part; slab * kSlab < end; slab += parts) {
    const Index first = std::max(start, slab * kSlab);
    body(first, std::min(end, (slab + 1) * kSlab) - first);
  }
}

// The corner of `a` from `start`, times u. Each tile of the lower triangle is read once, for itself
// and for its mirror image.
Matrix corner_times(const Matrix& a, Index start, const Matrix& u) {
  constexpr Index kParts = 8;
  constexpr Index kTileRows = 480;
  const Index p = a.rows();
  const int team = team_size(kParts, 2.0 * static_cast<double>(u.size() * u.rows()));
  std::vector<Matrix> parts(team);
  Matrix sum = Matrix::Zero(u.rows(), u.cols());
  const auto add_part = [&](Index part, int worker) {
    Matrix& own = parts[worker];
    own.setZero(u.rows(), u.cols());
    for_slabs(start, p, part, kParts, [&](Index first, Index count) {
      const auto add_tile = [&](Index row, Index rows) {
        const Input tile = input(a.block(row, first, rows, count));
        kernels().add_cross(tile, input(u.middleRows(row - start, rows)),
                            output(own.middleRows(first - start, count)), false);
        if (row == first) return;
        kernels().multiply(tile, input(u.middleRows(first - start, count)),
                           output(own.middleRows(row - start, rows)), true);
      };
      add_tile(first, count);
      for (Index row = first + count; row < p; row += kTileRows)
        add_tile(row, std::min(kTileRows, p - row));
    });
  };
  parallel_reduce(kParts, team, add_part, [&](Index, int worker) { sum += parts[worker]; });
  return sum;
}

// Makes `panel` upper triangular, and returns the reflectors that did it.
Matrix triangulate(MatrixSlot panel) {
  Matrix u = Matrix::Zero(panel.rows(), std::min(panel.rows(), panel.cols()));
  for (Index j = 0; j < u.cols(); ++j) {
    const Index rows = panel.rows() - j;
    auto own = u.col(j).tail(rows);
    own = panel.col(j).tail(rows);
    panel.col(j).tail(rows).setZero();
    panel(j, j) = make_reflector(own);
    reflect_from_left(own, output(panel.bottomRightCorner(rows, panel.cols() - j - 1)));
  }
  return u;
}

// With Q = I + UTU' and X = AUT, Q'AQ = A + UW' + WU' for W = X + U (UT)'X / 2. The reflectors are
// left in `a`.
Matrix to_band(Matrix& a) {
  const Index p = a.rows();
  Matrix band = Matrix::Zero(2 * kBand, p);
  for (Index j = 0; j < p; j += kBand) {
    const Index width = std::min(kBand, p - j);
    const Index start = j + width;
    const Matrix u = triangulate(a.block(start, j, p - start, width));
    for (Index c = j; c < start; ++c) {
      const Index count = std::min(kBand + 1, p - c);
      band.col(c).head(count) = a.col(c).segment(c, count);
    }
    a.middleCols(j, width).setZero();
    if (start == p) break;
    a.block(start, j, u.rows(), u.cols()) = u;

    const Matrix ut = group_factor(u);
    const Matrix x = corner_times(a, start, ut);
    const Matrix w = x + product(u, 0.5 * cross(ut, x));
    Matrix left(u.rows(), 2 * u.cols());
    left << u, w;
    Matrix right(2 * u.cols(), u.rows());
    right << w.transpose(), u.transpose();
    const Index slabs = pieces(p, kSlab);
    parallel_for(slabs, team_size(slabs, static_cast<double>(left.size() * u.rows())),
                 [&](Index slab, int) {
                   for_slabs(start, p, slab, slabs, [&](Index first, Index count) {
                     kernels().multiply(input(left.bottomRows(p - first)),
                                        input(right.middleCols(first - start, count)),
                                        output(a.block(first, first, p - first, count)), true);
                   });
                 });
  }
  return band;
}

// Clears column j of the band. Each reflector raises a bulge in the rows below its own, and the
// next one clears the first column of that; later sweeps clear the rest. `chasers` gets them all.
void chase(Matrix& band, Index j, Eigen::Ref<Vector> chasers) {
  using Short = Eigen::Matrix<double, Eigen::Dynamic, 1, 0, kBand>;
  const Index p = band.cols();
  for (Index column = j, first = j + 1; first < p; column = first, first += kBand) {
    const Index count = std::min(kBand, p - first);
    auto u = chasers.segment(first - j - 1, count);
    BandView left = band_block(band, first, column, count, first - column);
    u = left.col(0);
    left.col(0).setZero();
    left(0, 0) = make_reflector(u);
    reflect_from_left(u, output(left.rightCols(left.cols() - 1)));

    const Output square = output(band_block(band, first, first, count, count));
    const Short none = Short::Zero(count);
    Short y(count);
    kernels().update_and_apply(square, none.data(), none.data(), u.data(), y.data());
    const Short w = y - 0.5 * y.dot(u) * u;
    kernels().update_and_apply(square, u.data(), w.data(), none.data(), y.data());

    const Index below = std::min(kBand, p - first - count);
    if (below > 0)
      reflect_from_right(u, output(band_block(band, first + count, first, below, count)));
  }
}

Index sweep_start(Index p, Index j) { return j * (2 * p - j - 1) / 2; }

}  // namespace

TwoStages reduce_by_band(Matrix a, bool for_vectors) {
  const Index p = a.rows();
  Matrix band = to_band(a);
  Vector chasers(for_vectors ? sweep_start(p, p - 1) : p);
  for (Index j = 0; j + 1 < p; ++j) {
    checkpoint();
    chase(band, j, chasers.segment(for_vectors ? sweep_start(p, j) : 0, p - j - 1));
  }
  if (!for_vectors) chasers.resize(0);
  return {{band.row(0), band.row(1), std::move(a)}, std::move(chasers)};
}

// A few vectors at a time are turned on their side, so that a reflector meets whole registers.
void TwoStages::apply_chasers(Matrix& z) const {
  constexpr Index kVectors = 24;
  const Index p = z.rows();
  const Index tasks = pieces(z.cols(), kVectors);
  parallel_for(
      tasks, team_size(tasks, 2.0 * static_cast<double>(p * z.size())), [&](Index task, int) {
        auto some = z.middleCols(task * kVectors, std::min(kVectors, z.cols() - task * kVectors));
        Matrix turned = Matrix::Zero(pieces(some.cols(), 8) * 8, p);
        turned.topRows(some.cols()) = some.transpose();
        for (Index j = p - 2; j >= 0; --j) {
          checkpoint();
          for (Index first = j + 1; first < p; first += kBand) {
            const Index count = std::min(kBand, p - first);
            reflect_from_right(chasers.segment(sweep_start(p, j) + first - j - 1, count),
                               output(turned.middleCols(first, count)));
          }
        }
        some = turned.topRows(some.cols()).transpose();
      });
}

}  // namespace loadstone
