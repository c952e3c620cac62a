#include "linalg/dense.h"
#include "methods/prediction/lda.h"
#include "r_glue.h"

using namespace loadstone;

namespace {

GroupMoments group_moments_from(const Rcpp::List& moments) {
  GroupMoments result{vector_from(moments["sizes"]), matrix_from(moments["means"]),
                      moments_from(moments), Matrix()};
  result.within.sd *= std::sqrt(result.sizes.sum() - 1);
  return result;
}

template <class Classify>
Rcpp::List classified(Index rows, Index groups, SEXP dimnames, const Classify& run) {
  const Rcpp::RObject posterior = new_matrix(rows, groups, dimnames);
  std::vector<int> best(rows);
  run(output(matrix_from(posterior)), best.data());
  return named_list({{"class", labels_to_r(best)}, {"posterior", posterior}});
}

}  // namespace

// [[Rcpp::export(rng = false)]]
SEXP cpp_group_moments(SEXP table, SEXP groups, int count, bool separate) {
  const GroupMoments found =
      group_moments(table_from(table), labels_from(groups).data(), count, separate);
  return named_list({{"sizes", to_r(found.sizes)},
                     {"means", to_r(found.means)},
                     {"sd", to_r(Vector(found.within.sd / std::sqrt(found.sizes.sum() - 1)))},
                     {"correlation", to_r(found.within.correlation)},
                     {"parts", to_r(found.parts)}});
}

// [[Rcpp::export(rng = false)]]
SEXP cpp_discriminants(SEXP moments, double freedom, SEXP between, double tolerance, SEXP table,
                       SEXP groups) {
  const bool with_data = !Rf_isNull(table);
  const Table data = with_data ? table_from(table) : Table();
  const std::vector<int> labels = with_data ? labels_from(groups) : std::vector<int>();
  const Discriminants found =
      discriminants(group_moments_from(moments), freedom, vector_from(between), tolerance,
                    with_data ? &data : nullptr, labels.data());
  return named_list({{"whitening", to_r(found.whitening)},
                     {"scaling", to_r(found.scaling)},
                     {"svd", to_r(found.strength)},
                     {"null_vectors", to_r(found.null_vectors)}});
}

// [[Rcpp::export(rng = false)]]
SEXP cpp_classify(SEXP scores, SEXP centroids, SEXP prior, SEXP dimnames) {
  const Table data = table_from(scores);
  const Scaling scaling{Vector::Zero(data.cols()), Vector::Ones(data.cols())};
  return classified(data.rows, Rf_xlength(prior), dimnames, [&](Output posterior, int* best) {
    classify(rows_of(data, scaling), matrix_from(centroids), vector_from(prior), posterior, best);
  });
}

// [[Rcpp::export(rng = false)]]
SEXP cpp_leave_one_out(SEXP table, SEXP groups, SEXP moments, SEXP whitening, double freedom,
                       SEXP prior, SEXP own_weights, SEXP dimnames) {
  const Table data = table_from(table);
  return classified(data.rows, Rf_xlength(prior), dimnames, [&](Output posterior, int* best) {
    leave_one_out(data, labels_from(groups).data(), group_moments_from(moments),
                  matrix_from(whitening), freedom, vector_from(prior), vector_from(own_weights),
                  posterior, best);
  });
}

// `left_out` is NULL, or a list with the fields of a Membership.
// [[Rcpp::export(rng = false)]]
SEXP cpp_classify_quadratic(SEXP table, const Rcpp::List& fit, SEXP prior, SEXP left_out,
                            SEXP dimnames) {
  const Table data = table_from(table);
  const Index count = Rf_xlength(prior);
  const QuadraticRule rule{matrix_from(fit["means"]),
                           Matrix::Map(REAL(fit["scaling"]), data.cols(), data.cols() * count),
                           vector_from(fit["ldet"]), vector_from(prior)};
  std::vector<int> groups;
  Membership members{};
  if (Rf_isNull(left_out) == FALSE) {
    const Rcpp::List given(left_out);
    groups = labels_from(given["groups"]);
    members = {groups.data(), vector_from(given["sizes"]), vector_from(given["freedom"]),
               vector_from(given["own_weights"])};
  }
  return classified(data.rows, count, dimnames, [&](Output posterior, int* best) {
    classify_quadratic(data, rule, groups.empty() ? nullptr : &members, posterior, best);
  });
}

// For a correlation matrix, the upper triangle U with UU' its inverse; or NULL.
// [[Rcpp::export(rng = false)]]
SEXP cpp_whitening(SEXP correlation) {
  const std::optional<Matrix> root = cholesky(matrix_from(correlation));
  return root ? SEXP(to_r(invert_upper(*root))) : R_NilValue;
}
