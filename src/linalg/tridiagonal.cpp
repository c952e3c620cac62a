#include "linalg/tridiagonal.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>
#include <stdexcept>
#include <vector>

#include "linalg/lapack.h"
#include "support/parallel.h"

namespace loadstone {
namespace {

constexpr Index kSmallestPart = 24;
constexpr Index kRootsPerTask = 64;

std::vector<Index> increasing_order(const Eigen::Ref<const Vector>& values) {
  std::vector<Index> order(values.size());
  std::iota(order.begin(), order.end(), 0);
  std::sort(order.begin(), order.end(),
            [&](Index a, Index b) { return std::pair(values[a], a) < std::pair(values[b], b); });
  return order;
}

// The eigenpairs of diag(poles) + rho zz', for distinct increasing poles and no zero in z.
class RankOneUpdate {
 public:
  RankOneUpdate(Vector poles, const Vector& z, double rho)
      : poles_(std::move(poles)), z_(z.normalized()), origins_(z.size()), offsets_(z.size()) {
    const Index k = z.size();
    const Index tasks = pieces(k, kRootsPerTask);
    const int team = team_size(tasks, 1e3 * static_cast<double>(k * k));
    rho *= z.squaredNorm();
    for (Index i = 0; i < k; ++i) {
      checkpoint();
      std::tie(origins_[i], offsets_[i]) = secular_root(poles_, z_, rho, i);
    }
    // Gu and Eisenstat (1995): the z for which the computed roots are exact gives orthogonal
    // vectors.
    //   z_j^2 = (root_j - pole_j) / rho * prod over i != j of (root_i - pole_j) / (pole_i - pole_j)
    parallel_for(k, team, [&](Index j, int) {
      Vector ratios =
          ((origins_.array() - poles_[j]) + offsets_.array()) / (poles_.array() - poles_[j]);
      ratios[j] = ((origins_[j] - poles_[j]) + offsets_[j]) / rho;
      z_[j] = std::copysign(std::sqrt(std::abs(ratios.prod())), z_[j]);
    });
  }

  double value(Index i) const { return origins_[i] + offsets_[i]; }

  Vector vector(Index i) const {
    Vector direction = z_.array() / ((poles_.array() - origins_[i]) - offsets_[i]);
    return direction *= 1 / direction.norm();
  }

 private:
  Vector poles_;
  Vector z_;
  // A root is held as its nearest pole and the way from there, so its distance to each keeps
  // digits.
  Vector origins_;
  Vector offsets_;
};

// Joins the eigenpairs of two halves, which lie in `values` and in the diagonal blocks of
// `vectors`, across the entry `link`. In their basis the whole is diag(values) + |link| zz'.
class Join {
 public:
  Join(Eigen::Ref<Vector> values, MatrixSlot vectors, Index half, double link)
      : values_(values),
        vectors_(vectors),
        half_(half),
        rho_(std::abs(link)),
        z_(values.size()),
        reach_(values.size(), kLower) {
    for (Index j = 0; j < z_.size(); ++j)
      z_[j] = j < half ? vectors(half - 1, j) : vectors(half, j) * std::copysign(1.0, link);
    std::fill_n(reach_.begin(), half, kUpper);
  }

  void run() {
    const std::vector<Index> kept = deflate();
    const auto k = static_cast<Index>(kept.size());
    if (k == 0) return;
    const auto of_kept = [&](const auto& all) {
      return Vector(Vector::NullaryExpr(k, [&](Index i) { return all[kept[i]]; }));
    };
    const RankOneUpdate update(of_kept(values_), of_kept(z_), rho_);
    const Half halves[] = {gather(kept, kLower, 0, half_),
                           gather(kept, kUpper, half_, z_.size() - half_)};
    const Index tasks = pieces(k, kRootsPerTask);
    const auto flops = static_cast<double>(k * k * (z_.size() + 100));
    parallel_for(tasks, team_size(tasks, flops, 3 * kRootsPerTask * z_.size()),
                 [&](Index task, int) {
                   const Index first = task * kRootsPerTask;
                   Matrix turn(k, std::min(kRootsPerTask, k - first));
                   for (Index i = 0; i < turn.cols(); ++i) {
                     values_[kept[first + i]] = update.value(first + i);
                     turn.col(i) = update.vector(first + i);
                   }
                   for (const Half& half : halves) write_turned(half, turn, &kept[first]);
                 });
  }

 private:
  enum Reach : char { kUpper, kLower, kBoth };  // The rows in which a vector is not 0.

  // Some rows of the kept vectors, without those that are 0 there.
  struct Half {
    Index first_row;
    std::vector<Index> positions;
    Matrix columns;
  };

  Half gather(const std::vector<Index>& kept, Reach absent, Index first_row, Index rows) const {
    Half half{first_row, {}, {}};
    for (std::size_t i = 0; i < kept.size(); ++i) {
      if (reach_[kept[i]] != absent) half.positions.push_back(static_cast<Index>(i));
    }
    half.columns = fresh_matrix(rows, static_cast<Index>(half.positions.size()));
    for (Index j = 0; j < half.columns.cols(); ++j)
      half.columns.col(j) = vectors_.col(kept[half.positions[j]]).segment(first_row, rows);
    return half;
  }

  void write_turned(const Half& half, const Matrix& turn, const Index* columns) {
    const auto entry = [&](Index r, Index i) { return turn(half.positions[r], i); };
    const Matrix rows = Matrix::NullaryExpr(half.columns.cols(), turn.cols(), entry);
    const Matrix turned = product(half.columns, rows);
    for (Index i = 0; i < turn.cols(); ++i)
      vectors_.col(columns[i]).segment(half.first_row, turned.rows()) = turned.col(i);
  }

  // A pair whose z is negligible is final. So is one of two with near values, after a plane
  // rotation that gives the other all their z. Returns the rest, by increasing value.
  std::vector<Index> deflate() {
    const double negligible = 4 * std::numeric_limits<double>::epsilon() *
                              std::max({1.0, rho_, values_.cwiseAbs().maxCoeff()});
    std::vector<Index> kept;
    for (const Index j : increasing_order(values_)) {
      if (rho_ * std::abs(z_[j]) <= negligible) continue;
      if (!kept.empty()) {
        const Index i = kept.back();
        const double length = std::sqrt(z_[i] * z_[i] + z_[j] * z_[j]);
        const double cosine = z_[j] / length;
        const double sine = z_[i] / length;
        const double gap = values_[j] - values_[i];
        if (std::abs(gap * cosine * sine) <= negligible) {
          const Vector earlier = vectors_.col(i);
          vectors_.col(i) = cosine * earlier - sine * vectors_.col(j);
          vectors_.col(j) = sine * earlier + cosine * vectors_.col(j);
          values_[i] += sine * sine * gap;
          values_[j] -= sine * sine * gap;
          z_[j] = length;
          if (reach_[i] != reach_[j]) reach_[j] = kBoth;
          kept.pop_back();
        }
      }
      kept.push_back(j);
    }
    return kept;
  }

  Eigen::Ref<Vector> values_;
  MatrixSlot vectors_;
  Index half_;
  double rho_;
  Vector z_;
  std::vector<Reach> reach_;
};

void sort_decreasing(Spectrum& spectrum) {
  // The place of each pair; a swap puts one pair in its place.
  std::vector<Index> place(spectrum.values.size());
  Index next = spectrum.values.size();
  for (const Index j : increasing_order(spectrum.values)) place[j] = --next;
  for (Index j = 0; j < spectrum.values.size(); ++j) {
    for (Index to = place[j]; to != j; to = place[j]) {
      spectrum.vectors.col(j).swap(spectrum.vectors.col(to));
      std::swap(spectrum.values[j], spectrum.values[to]);
      std::swap(place[j], place[to]);
    }
  }
}

}  // namespace

Spectrum tridiagonal_eigen(Vector diagonal, const Vector& below) {
  const Index p = diagonal.size();
  Index parts = 1;
  while (parts * kSmallestPart < p) parts *= 2;
  for (Index part = 1; part < parts; ++part) {
    const Index cut = part * p / parts;
    diagonal.segment(cut - 1, 2).array() -= std::abs(below[cut - 1]);
  }
  Spectrum result{std::move(diagonal), fresh_matrix(p, p)};
  result.vectors.setZero();
  // Many small joins share the threads out; a few large ones each use them all.
  for (bool leaves = true; parts > 0; parts /= 2, leaves = false) {
    const Index work = p * (p / parts + 50);
    const int team = parts < 8 ? 1 : team_size(parts, 1e3 * static_cast<double>(work));
    parallel_for(parts, team, [&](Index part, int) {
      const Index first = part * p / parts;
      const Index size = (part + 1) * p / parts - first;
      auto values = result.values.segment(first, size);
      auto vectors = result.vectors.block(first, first, size, size);
      if (leaves) return tridiagonal_qr(values, below.segment(first, size), vectors);
      const Index cut = (2 * part + 1) * p / (2 * parts);
      Join(values, vectors, cut - first, below[cut - 1]).run();
    });
  }
  sort_decreasing(result);
  return result;
}

// The QL algorithm with Wilkinson's shift, on the squares of the entries below the diagonal, so
// that it takes no roots (Pal, Walker and Kahan).
Vector tridiagonal_values(Vector diagonal, const Vector& below) {
  constexpr Index kMostSweepsEach = 50;
  const Index n = diagonal.size();
  Vector squares = below.cwiseAbs2();
  const double size = std::max(diagonal.cwiseAbs().maxCoeff(), below.cwiseAbs().maxCoeff());
  // A smaller link would be lost in the shift, and a block of equal values would never split.
  const double negligible = std::pow(std::numeric_limits<double>::epsilon() * size, 2);
  for (Index top = 0, sweeps = 0; top + 1 < n;) {
    Index last = top;
    while (last + 1 < n && squares[last] > negligible) ++last;
    if (last == top) {
      ++top;
      continue;
    }
    if (++sweeps > kMostSweepsEach * n) throw std::runtime_error("The eigenproblem failed.");
    if (sweeps % 64 == 0) checkpoint();
    const double link = std::sqrt(squares[top]);
    const double slope = (diagonal[top + 1] - diagonal[top]) / (2 * link);
    const double shift =
        diagonal[top] - link / (slope + std::copysign(std::hypot(slope, 1), slope));
    double cos2 = 1;
    double sin2 = 0;
    double carried = diagonal[last] - shift;
    double pivot2 = carried * carried;
    for (Index i = last - 1; i >= top; --i) {
      const double length2 = pivot2 + squares[i];
      if (i + 1 < last) squares[i + 1] = sin2 * length2;
      const double before = carried;
      const double cos2_before = cos2;
      cos2 = pivot2 / length2;
      sin2 = squares[i] / length2;
      carried = cos2 * (diagonal[i] - shift) - sin2 * before;
      diagonal[i + 1] = before + (diagonal[i] - carried);
      pivot2 = cos2 > 0 ? carried * carried / cos2 : cos2_before * squares[i];
    }
    squares[top] = sin2 * pivot2;
    diagonal[top] = shift + carried;
    if (last + 1 < n) squares[last] = 0;
  }
  std::sort(diagonal.begin(), diagonal.end(), std::greater<>());
  return diagonal;
}

}  // namespace loadstone
