#include "linalg/lapack.h"

#include <mutex>
#include <stdexcept>
#include <string>
#include <vector>

#define USE_FC_LEN_T
#include <R_ext/Lapack.h>

namespace loadstone {
namespace {

// R's LAPACK and BLAS may keep buffers between calls, as a serial OpenBLAS does, so only one thread
// at a time may be inside them.
std::unique_lock<std::mutex> take_turn() {
  static std::mutex mutex;
  return std::unique_lock<std::mutex>(mutex);
}

void check(int info, const std::string& routine) {
  if (info != 0)
    throw std::runtime_error("LAPACK's " + routine + " gave code " + std::to_string(info));
}

}  // namespace

// R 4.2 declares none of dstevr's numbers const.
Matrix leading_tridiagonal_vectors(Vector diagonal, Vector below, Index count) {
  Matrix vectors(diagonal.size(), count);
  if (count == 0) return vectors;
  int n = static_cast<int>(diagonal.size());
  int lowest = static_cast<int>(n - count + 1);
  int highest = n;
  int work_size = 20 * n;
  int int_size = 10 * n;
  std::vector<double> work(work_size);
  std::vector<int> int_work(int_size);
  std::vector<int> support(2 * diagonal.size());
  Vector values(n);
  double zero = 0;
  int found = 0;
  int info = 0;
  const auto turn = take_turn();
  // clang-format off
  F77_CALL(dstevr)("V", "I", &n, diagonal.data(), below.data(), &zero, &zero, &lowest, &highest,
                   &zero, &found, values.data(), vectors.data(), &n, support.data(), work.data(),
                   &work_size, int_work.data(), &int_size, &info FCONE FCONE);
  // clang-format on
  check(info != 0 ? info : found - static_cast<int>(count), "dstevr");
  return vectors.rowwise().reverse();
}

void tridiagonal_qr(Eigen::Ref<Vector> diagonal, Vector below, MatrixSlot vectors) {
  const int n = static_cast<int>(diagonal.size());
  const int stride = static_cast<int>(vectors.outerStride());
  Vector work(2 * n);
  int info = 0;
  const auto turn = take_turn();
  // clang-format off
  F77_CALL(dsteqr)("I", &n, diagonal.data(), below.data(), vectors.data(), &stride, work.data(),
                   &info FCONE);
  // clang-format on
  check(info, "dsteqr");
}

std::pair<double, double> secular_root(const Vector& poles, const Vector& z, double rho, Index i) {
  if (poles.size() == 1) return {poles[0], rho};
  const int n = static_cast<int>(poles.size());
  const int position = static_cast<int>(i + 1);
  Vector gaps(n);
  double root = 0;
  int info = 0;
  const auto turn = take_turn();
  F77_CALL(dlaed4)(&n, &position, poles.data(), z.data(), gaps.data(), &rho, &root, &info);
  check(info, "dlaed4");
  // For two poles it returns the eigenvector v instead, and the gaps are a multiple of z / v. Each
  // root's multiple comes from a sum whose terms have one sign.
  if (n == 2) {
    const Vector shape = z.cwiseQuotient(gaps);
    gaps = shape * (i == 0 ? (poles[1] - poles[0]) / (shape[1] - shape[0]) : -rho * z.dot(gaps));
  }
  const Index nearest = i + 1 < n && std::abs(gaps[i + 1]) < std::abs(gaps[i]) ? i + 1 : i;
  return {poles[nearest], -gaps[nearest]};
}

FullSvd small_svd(Matrix a) {
  const int m = static_cast<int>(a.rows());
  const int n = static_cast<int>(a.cols());
  FullSvd svd{Matrix(m, m), Vector(std::min(m, n)), Matrix(n, n)};
  std::vector<int> int_work(8 * svd.values.size());
  const auto run = [&](double* work, int work_size) {
    int info = 0;
    const auto turn = take_turn();
    // clang-format off
    F77_CALL(dgesdd)("A", &m, &n, a.data(), &m, svd.values.data(), svd.left.data(), &m,
                     svd.right.data(), &n, work, &work_size, int_work.data(), &info FCONE);
    // clang-format on
    check(info, "dgesdd");
  };
  double wanted = 0;
  run(&wanted, -1);
  std::vector<double> work(static_cast<std::size_t>(wanted));
  run(work.data(), static_cast<int>(wanted));
  svd.right.transposeInPlace();
  return svd;
}

}  // namespace loadstone
