#include "r_glue.h"

#include "support/memory.h"

namespace loadstone {
namespace {

// Taking the address of an ALTREP vector's data may allocate it.
const void* data_of(SEXP vector) {
  const void* data = DATAPTR_OR_NULL(vector);
  if (data != nullptr) return data;
  Rcpp::unwindProtect([&] {
    data = DATAPTR_RO(vector);
    return R_NilValue;
  });
  return data;
}

void append_columns(SEXP part, Index height, std::vector<Table::Column>& columns) {
  const bool real = TYPEOF(part) == REALSXP;
  const Index width = Rf_isMatrix(part) ? Rf_ncols(part) : 1;
  if ((!real && TYPEOF(part) != INTSXP && TYPEOF(part) != LGLSXP) ||
      Rf_xlength(part) != height * width) {
    Rcpp::stop("A column is not numeric or has the wrong length.");
  }
  const void* data = data_of(part);
  for (Index j = 0; j < width; ++j) {
    columns.push_back(real ? Table::Column{static_cast<const double*>(data) + j * height, nullptr}
                           : Table::Column{nullptr, static_cast<const int*>(data) + j * height});
  }
}

}  // namespace

Table table_from(SEXP r_table) {
  const Rcpp::List fields(r_table);
  Table table;
  table.rows = Rcpp::as<int>(fields["height"]);
  const Rcpp::List parts = fields["parts"];
  for (SEXP part : parts) append_columns(part, table.rows, table.columns);

  SEXP chosen_columns = fields["columns"];
  if (!Rf_isNull(chosen_columns)) {
    std::vector<Table::Column> columns;
    for (const int j : Rcpp::IntegerVector(chosen_columns))
      columns.push_back(table.columns.at(j - 1));
    table.columns = std::move(columns);
  }
  SEXP chosen_rows = fields["rows"];
  if (!Rf_isNull(chosen_rows)) {
    table.chosen_rows = static_cast<const int*>(data_of(chosen_rows));
    table.rows = Rf_xlength(chosen_rows);
  }
  SEXP weights = fields["weights"];
  if (!Rf_isNull(weights)) table.weights = static_cast<const double*>(data_of(weights));
  return table;
}

Categories categories_from(SEXP r_table) {
  const Rcpp::List fields(r_table);
  const auto height = Rcpp::as<int>(fields["height"]);
  Categories categories;
  for (SEXP column : Rcpp::List(fields["categories"])) {
    if (Rf_isFactor(column) == FALSE || Rf_xlength(column) != height) {
      Rcpp::stop("A category is not a factor or has the wrong length.");
    }
    categories.columns.push_back({static_cast<const int*>(data_of(column)), Rf_nlevels(column)});
  }
  return categories;
}

Eigen::Map<Matrix> matrix_from(SEXP matrix) {
  if (Rf_isNull(matrix)) return {nullptr, 0, 0};
  return {REAL(matrix), Rf_nrows(matrix), Rf_ncols(matrix)};
}

Eigen::Map<Vector> vector_from(SEXP vector) { return {REAL(vector), Rf_xlength(vector)}; }

Moments moments_from(const Rcpp::List& moments) {
  const auto correlation = matrix_from(moments["correlation"]);
  Moments result{vector_from(moments["center"]), vector_from(moments["sd"]),
                 fresh_matrix(correlation.rows(), correlation.cols())};
  result.correlation = correlation;
  return result;
}

Estimator estimator_from(SEXP name) {
  return choice_from<Estimator>(name, {{"pearson", Estimator::kPearson},
                                       {"pairwise", Estimator::kPairwise},
                                       {"spearman", Estimator::kSpearman},
                                       {"kendall", Estimator::kKendall},
                                       {"polychoric", Estimator::kPolychoric},
                                       {"em", Estimator::kEm}});
}

Rcpp::RObject new_vector(SEXPTYPE type, Index length) {
  // R's own error for a long vector becomes the core's, so that one handler serves both.
  constexpr Index kLong = 1 << 20;
  struct Request {
    SEXPTYPE type;
    Index length;
  } request{type, length};
  const auto allocate = [](void* data) {
    const auto* wanted = static_cast<const Request*>(data);
    return Rf_allocVector(wanted->type, wanted->length);
  };
  Rcpp::RObject vector = Rcpp::unwindProtect([&] {
    if (length < kLong) return allocate(&request);
    return R_tryCatchError(
        allocate, &request, [](SEXP, void*) { return R_NilValue; }, nullptr);
  });
  if (vector.isNULL()) throw std::bad_alloc();
  if (type == REALSXP) advise_huge_pages(REAL(vector), length * sizeof(double));
  return vector;
}

Rcpp::RObject new_matrix(Index rows, Index cols, SEXP dimnames) {
  Rcpp::RObject matrix = new_vector(REALSXP, rows * cols);
  matrix.attr("dim") = Rcpp::IntegerVector{static_cast<int>(rows), static_cast<int>(cols)};
  if (!Rf_isNull(dimnames)) matrix.attr("dimnames") = dimnames;
  return matrix;
}

Rcpp::RObject to_r(const Matrix& matrix) {
  Rcpp::RObject result = new_matrix(matrix.rows(), matrix.cols());
  matrix_from(result) = matrix;
  return result;
}

Rcpp::RObject to_r(const Vector& vector) {
  Rcpp::RObject result = new_vector(REALSXP, vector.size());
  vector_from(result) = vector;
  return result;
}

Rcpp::RObject to_r(const Moments& moments) {
  return named_list({{"center", to_r(moments.center)},
                     {"sd", to_r(moments.sd)},
                     {"correlation", to_r(moments.correlation)}});
}

Rcpp::RObject labels_to_r(const std::vector<int>& labels) {
  Rcpp::RObject result = new_vector(INTSXP, static_cast<Index>(labels.size()));
  std::transform(labels.begin(), labels.end(), INTEGER(result),
                 [](int label) { return label < 0 ? NA_INTEGER : label + 1; });
  return result;
}

std::vector<int> labels_from(SEXP labels) {
  const int* given = static_cast<const int*>(data_of(labels));
  std::vector<int> result(Rf_xlength(labels));
  std::transform(given, given + result.size(), result.begin(), [](int label) { return label - 1; });
  return result;
}

Rcpp::List named_list(Fields fields) {
  Rcpp::List list(fields.size());
  Rcpp::CharacterVector names(fields.size());
  Index i = 0;
  for (const auto& [name, value] : fields) {
    names[i] = name;
    list[i++] = value;
  }
  list.names() = names;
  return list;
}

}  // namespace loadstone
