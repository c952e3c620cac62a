// The core without R, on problems whose answers are planted. It runs under each instruction set, on
// one thread and on several, and with the stack at each multiple of 16 bytes within 64.
#include <algorithm>
#include <cstdio>
#include <stdexcept>

#include "methods/components/pca.h"
#include "methods/partitions/kmeans.h"
#include "methods/trees/linkage.h"
#include "support/host.h"
#include "support/normal.h"
#include "support/parallel.h"

namespace loadstone {
namespace {

int allowed_threads = 1;

void require(bool holds, const char* what) {
  if (!holds) throw std::logic_error(what);
}

// Cosine waves 1 to `count`: orthonormal columns of mean 0.
Matrix waves(Index length, Index count) {
  return Matrix::NullaryExpr(length, count, [&](Index i, Index j) {
    return std::sqrt(2.0 / length) * std::cos(kPi * (i + 0.5) * (j + 1) / length);
  });
}

Vector planted_components() {
  constexpr Index kRows = 5003;
  constexpr Index kRank = 300;
  const Vector sdev = Vector::LinSpaced(kRank, kRank, 1);
  const Matrix axes = waves(kRank + 1, kRank);
  const Matrix scores = waves(kRows, kRank) * (std::sqrt(kRows - 1) * sdev).asDiagonal();
  const Matrix x = product(scores, axes.transpose()).array() + 100;
  const Table table = table_of(x);
  const Pca pca(table, moments(table, Vector::Constant(x.cols(), NAN)), Vector::Ones(x.cols()),
                x.cols());
  Matrix rotation(x.cols(), 7);
  Matrix found(kRows, 7);
  pca.components(rotation, output(found), nullptr);
  require((pca.sdev().head(kRank) - sdev).norm() < 1e-8, "standard deviations");
  require(found.cwiseAbs().isApprox(scores.leftCols(7).cwiseAbs(), 1e-8), "scores");
  return pca.sdev();
}

void planted_groups() {
  Random random(1);
  Matrix x = random_matrix(6001, 19, random);
  for (Index i = 0; i < x.rows(); ++i) x(i, i % 3) += 30;
  const Partition found = kmeans({rows_of(x), nullptr}, 3, 2, 1);
  require(found.sizes == Eigen::Vector3d(2001, 2000, 2000), "sizes of clusters");
  for (Index i = 0; i < x.rows(); ++i) require(found.labels[i] == found.labels[i % 3], "clusters");

  // Ward's heights divide up twice the total sum of squares.
  const double total = (x.rowwise() - x.colwise().mean()).squaredNorm();
  for (const Merges& tree :
       {link_ward(rows_of(x), Vector::Ones(x.rows())),
        link_all_pairs(rows_of(x), Vector::Ones(x.rows()), Metric::kEuclidean, Linkage::kWardD2)}) {
    double sum = 0;
    for (const Merge& merge : tree) sum += merge.height * merge.height / 2;
    require(std::abs(sum / total - 1) < 1e-10, "Ward's heights");
  }
}

void whole_numbers() {
  std::vector<int> values(101);
  for (int i = 0; i < 101; ++i) values[i] = i;
  const Moments found = moments({{{nullptr, values.data()}}, 101}, Vector::Constant(1, NAN));
  require(std::abs(found.center[0] - 50) + std::abs(found.sd[0] - std::sqrt(858.5)) < 1e-12,
          "moments of whole numbers");
}

void failure_on_a_thread() {
  try {
    parallel_for(64, allowed_threads, [](Index task, int) {
      if (task == 40) throw std::bad_alloc();
    });
  } catch (const std::bad_alloc&) {
    return;
  }
  require(false, "an exception from a thread");
}

__attribute__((noinline)) Vector run_below(std::size_t bytes) {
  *static_cast<volatile char*>(__builtin_alloca(bytes)) = 0;
  planted_groups();
  whole_numbers();
  failure_on_a_thread();
  return planted_components();
}

}  // namespace

const Host& host() {
  static const Host kHost{[](int useful) { return std::min(useful, allowed_threads); },
                          [](double) {}};
  return kHost;
}

}  // namespace loadstone

int main() try {
  using namespace loadstone;
  for (const Kernels* build : available_kernels()) {
    use_kernels(*build);
    Vector alone;
    for (allowed_threads = 1; allowed_threads <= 4; ++allowed_threads) {
      const Vector found = run_below(16 * allowed_threads);
      if (allowed_threads == 1) alone = found;
      require(found == alone, "the same bits on threads");
    }
    std::printf("%s: right\n", build->name);
  }
} catch (const std::exception& error) {
  std::printf("%s: wrong %s\n", loadstone::kernels().name, error.what());
  return 1;
}
