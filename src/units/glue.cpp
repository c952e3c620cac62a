// The glue, as one translation unit.
#include "r_cca.cpp"
#include "r_cluster.cpp"
#include "r_describe.cpp"
#include "r_factor.cpp"
#include "r_glue.cpp"
#include "r_host.cpp"
#include "r_input.cpp"
#include "r_lda.cpp"
#include "r_mixed.cpp"
#include "r_moments.cpp"
#include "r_pca.cpp"
#include "r_plot.cpp"
#include "r_regression.cpp"
#include "r_robust.cpp"
#include "r_truncated.cpp"

// Last, since it brings in all of namespace Rcpp.
#include "RcppExports.cpp"
