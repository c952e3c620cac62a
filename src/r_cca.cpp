#include "methods/cca.h"
#include "r_glue.h"

using namespace loadstone;

// [[Rcpp::export(rng = false)]]
SEXP cpp_cca(SEXP table, SEXP moments, int x_columns) {
  const Cca fit = cca(table_from(table), moments_from(moments), x_columns);
  const auto block_to_r = [](const CanonicalBlock& block) {
    return Rcpp::RObject(named_list({{"weights", to_r(block.weights)},
                                     {"structure", to_r(block.structure)},
                                     {"relations", to_r(block.relations)}}));
  };
  return named_list(
      {{"cor", to_r(fit.correlations)}, {"x", block_to_r(fit.x)}, {"y", block_to_r(fit.y)}});
}
