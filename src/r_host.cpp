// R as the core's host: its thread option, its interrupts, its progress bar and the choice of
// kernels.
#include <Rcpp/Light>

#include "kernels/kernels.h"
#include "support/host.h"
#include "support/parallel.h"

namespace loadstone {
namespace {

Rcpp::Function package_function(const char* name) {
  return Rcpp::Environment::namespace_env("loadstone")[name];
}

int threads() { return Rcpp::as<int>(package_function("thread_count")()); }

// R's jump becomes a C++ exception, and goes on once the threads are joined and memory is freed.
void poll(double share_done) {
  Rcpp::unwindProtect([] {
    R_CheckUserInterrupt();
    return R_NilValue;
  });
  package_function("show_progress")(share_done);
}

}  // namespace

const Host& host() {
  static const Host kHost{threads, poll};
  return kHost;
}

}  // namespace loadstone

using namespace loadstone;

// [[Rcpp::export(rng = false)]]
std::vector<std::string> cpp_available_simd() {
  std::vector<std::string> names;
  for (const Kernels* build : available_kernels()) names.emplace_back(build->name);
  return names;
}

// [[Rcpp::export(rng = false)]]
void cpp_reset_progress() { report_progress(0); }

// [[Rcpp::export(rng = false)]]
std::string cpp_simd() { return kernels().name; }

// [[Rcpp::export(rng = false)]]
void cpp_use_simd(int position) { use_kernels(*available_kernels().at(position - 1)); }
