// R as the core's host: its thread option, its interrupts, its progress bar and the choice of
// kernels.
#include <Rcpp/Light>

#include "kernels/kernels.h"
#include "support/host.h"
#include "support/parallel.h"

namespace loadstone {
namespace {

// Calls one of the package's R functions. R's jump, for an error or an interrupt, becomes a C++
// exception, and goes on once the threads are joined and memory is freed. Rcpp's own look-up of a
// namespace would turn an interrupt into an error.
SEXP call_package(const char* name, double argument) {
  return Rcpp::unwindProtect([&] {
    R_CheckUserInterrupt();
    SEXP package = PROTECT(R_FindNamespace(PROTECT(Rf_mkString("loadstone"))));
    SEXP call = PROTECT(Rf_lang2(Rf_install(name), PROTECT(Rf_ScalarReal(argument))));
    SEXP result = Rf_eval(call, package);
    UNPROTECT(4);
    return result;
  });
}

int threads(int useful) { return Rf_asInteger(call_package("thread_count", useful)); }

void poll(double share_done) { call_package("show_progress", share_done); }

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
