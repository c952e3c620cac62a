#include "linalg/lapack.h"

#include <stdexcept>
#include <string>
#include <vector>

#define USE_FC_LEN_T
#include <R_ext/Lapack.h>

namespace loadstone {
namespace {

void check(int info, const std::string& routine) {
  if (info != 0)
    throw std::runtime_error("LAPACK's " + routine + " gave code " + std::to_string(info));
}

}  // namespace

Vector tridiagonal_values(Vector diagonal, Vector below) {
  int n = static_cast<int>(diagonal.size());
  int info = 0;
  F77_CALL(dsterf)(&n, diagonal.data(), below.data(), &info);
  check(info, "dsterf");
  return diagonal;
}

// R 4.2 declares none of dstevr's numbers const.
Vector tridiagonal_vectors(Vector diagonal, Vector below, Index first, MatrixSlot vectors) {
  if (vectors.cols() == 0) return {};
  int n = static_cast<int>(diagonal.size());
  int lowest = static_cast<int>(first + 1);
  int highest = static_cast<int>(first + vectors.cols());
  int work_size = 20 * n;
  int int_size = 10 * n;
  std::vector<double> work(work_size);
  std::vector<int> int_work(int_size);
  std::vector<int> support(2 * diagonal.size());
  Vector values(n);
  double zero = 0;
  int found = 0;
  int info = 0;
  // clang-format off
  F77_CALL(dstevr)("V", "I", &n, diagonal.data(), below.data(), &zero, &zero, &lowest, &highest,
                   &zero, &found, values.data(), vectors.data(), &n, support.data(), work.data(),
                   &work_size, int_work.data(), &int_size, &info FCONE FCONE);
  // clang-format on
  check(info, "dstevr");
  return values.head(found);
}

FullSvd full_svd(Matrix a) {
  const int m = static_cast<int>(a.rows());
  const int n = static_cast<int>(a.cols());
  FullSvd svd{Matrix(m, m), Vector(std::min(m, n)), Matrix(n, n)};
  std::vector<int> int_work(8 * svd.values.size());
  const auto run = [&](double* work, int work_size) {
    int info = 0;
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
