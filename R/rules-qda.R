#' Quadratic discriminant analysis
#'
#' Gives each group a normal distribution with a covariance matrix of its own, and assigns rows to
#' the most probable. Stands in for `MASS::qda()`.
#'
#' Each group needs more rows than columns, and every column must vary within it; or else use
#' `shrinkage`, which pulls each group's covariances towards the pooled variances with no
#' correlations. Like an `lm()` fit, the result refers to the columns that it was fitted to, so
#' saving it saves them.
#'
#' @inheritParams mv_lda
#' @param method String: `"moment"` divides each group's sums of squares by its rows less 1, and
#'   `"mle"` by its rows.
#' @return A list of class `c("mv_qda", "qda")` with the fields of `MASS::qda()`: `prior`, `counts`,
#'   `means`, `scaling`, `ldet`, `lev`, `N` and `call`. `plot()` and `autoplot()` draw each group's
#'   posterior of being itself. With `CV = TRUE`, as [mv_lda()].
#' @seealso [predict.mv_lda()] for posteriors, costs and the confusion table.
#' @examples
#' fit <- mv_qda(Species ~ ., iris)
#' summary(fit)
#' predict(fit, iris[c(1, 71, 150), ])
#' @export
mv_qda <- function(x, ...) UseMethod("mv_qda", dispatched_on(x, ...))

#' @rdname mv_qda
#' @export
mv_qda.default <- function(x, grouping, prior = NULL, method = c("moment", "mle"), CV = FALSE, ...,
                           data = NULL, subset = NULL, na.action = NULL, weights = NULL,
                           counts = NULL, shrinkage = 0) {
  check_no_dots(...)
  settings <- rule_settings(method, CV, shrinkage)
  input <- read_input(
    x, data, {{ subset }}, na.action, {{ weights }},
    counts = {{ counts }}, groups = if (!missing(grouping)) grouping,
    accepts = c("moments", "source", "scores"), left = "groups", separate = TRUE
  )
  fit <- fitted_rule(input, prior, settings, quadratic_rule)
  fit$call <- generic_call(match.call(), "mv_qda")
  fit
}

#' @rdname mv_qda
#' @export
mv_qda.formula <- function(formula, data = NULL, ...) {
  fit <- mv_qda.default(formula, ..., data = data)
  fit$call <- generic_call(match.call(), "mv_qda", data)
  fit
}

# As `rule` in fitted_rule().
quadratic_rule <- function(input, prior, settings) {
  moments <- rule_moments(input)
  prior <- prior(moments)
  # Sampling weights leave a group's share of the weight, but its own number of rows.
  rows <- if (input$sampled) {
    c(rowsum(rep_len(input$counts %||% 1, input$n), input$groups))
  } else {
    moments$sizes
  }
  freedom <- moments$sizes * (1 - (!settings$mle) / rows)
  unit <- moments$sd * sqrt(moments$n - 1)
  shapes <- lapply(
    seq_along(prior),
    function(g) group_shape(moments, g, rows[[g]], freedom[[g]], settings$shrinkage)
  )
  p <- moments$p
  rule <- list(
    prior = prior, counts = setNames(as_counts(moments$sizes), names(prior)),
    means = `dimnames<-`(moments$means, list(names(prior), moments$names)),
    scaling = array(
      unlist(lapply(shapes, `[[`, "root")) / unit, c(p, p, length(prior)),
      list(moments$names, seq_len(p), names(prior))
    ),
    ldet = vapply(shapes, function(shape) log_determinant_of(shape$root), 0) + 2 * sum(log(unit))
  )
  list(
    prior = prior,
    fit = function(lev) {
      fit <- c(rule, list(lev = lev, N = as_counts(sum(moments$sizes)), call = NA))
      if (identical(settings$shrinkage, 0)) {
        fit$box <- box_evidence(input, moments)
      } else {
        fit$shrinkage <- setNames(vapply(shapes, `[[`, 0, "shrinkage"), names(prior))
      }
      if (has_rows(input)) fit$rows <- kept_rows(input)
      structure(c(fit, rule_fields(input, moments)), class = c("mv_qda", "qda"))
    },
    classify = function(rows) cpp_classify_quadratic(rows, rule, prior, NULL, NULL),
    leave_out = function(rows, names) {
      members <- list(
        groups = rows$groups, sizes = moments$sizes, freedom = freedom,
        own_weights = own_weights(rows)
      )
      cpp_classify_quadratic(rows, rule, prior, members, names)
    }
  )
}

# The `root` that whitens group g, in units of the pooled sums of squares, and its `shrinkage`.
group_shape <- function(moments, g, rows, freedom, shrinkage) {
  p <- moments$p
  group <- names(moments$sizes)[g]
  if (rows <= if (identical(shrinkage, 0)) p else 1) {
    fail(
      "too_few_rows", "Each group needs more rows than there are columns.",
      x = paste0(
        tick(group), " has ", count_of(round(rows), "row"), ", for ", count_of(p, "column"), "."
      ),
      i = if (rows > 1) "Use `shrinkage = TRUE`, or `mv_lda()`." else "Drop it, or use `mv_lda()`."
    )
  }
  covariance <- matrix(moments$parts[, , g], p) / freedom
  trace <- sum(diag(covariance))
  s <- chosen_shrinkage(shrinkage, trace, sum(covariance^2), p, rows - 1)
  pooled <- 1 / moments$n
  root <- group_whitening((1 - s) * covariance + diag(s * if (trace > 0) trace / p else pooled, p))
  if (is.null(root) || any(diag(root)^2 * pooled > 1e26)) {
    own <- cpp_covmat_moments(covariance * tcrossprod(diag(covariance) > 1e-18 * pooled))
    found <- dependencies(
      new_moments(
        rows, moments$names, moments$means[g, ], own$sd * moments$sd * sqrt(moments$n - 1),
        own$correlation
      )
    )
    fail(
      "singular", paste0("The covariance matrix of group ", tick(group), " is singular."),
      faults(found$equations, found$count), i = "Use `shrinkage = TRUE`, or `mv_lda()`.",
      columns = found$columns
    )
  }
  list(root = root, shrinkage = s)
}

# The numbers of an input, for a fit to keep. R shares them with the data until either changes.
kept_rows <- function(input) {
  whole <- is.null(input$rows) && is.null(input$columns)
  if (!whole) input <- with_values(input, input_values(input))
  input[c("parts", "height", "row_names")]
}

#' @rdname predict.mv_lda
#' @export
predict.mv_qda <- function(object, newdata = NULL, prior = object$prior, method = "plug-in", ...,
                           costs = NULL) {
  check_no_dots(...)
  check_choice(method, "plug-in", "method")
  checked_fit(object)
  prior <- check_prior(prior, names(object$prior), object$lev)
  costs <- check_costs(costs, names(prior))
  input <- qda_rows(object, newdata)
  if (!posteriors_fit(input$n, length(prior))) {
    fail("limit", posterior_size(input$n, length(prior)), i = "Pass a batch of rows at a time.")
  }
  found <- cpp_classify_quadratic(
    input, object, prior, NULL, list(used_row_names(input), names(prior))
  )
  if (anyNA(found$class)) {
    fail_not_finite(keep_rows(input, which(is.na(found$class))), allow_missing = TRUE)
  }
  found <- assigned_groups(found, costs, object$lev)
  list(class = unname(pad_rows(found$class, input)), posterior = pad_rows(found$posterior, input))
}

qda_rows <- function(fit, newdata) {
  p <- ncol(fit$means)
  if (is.null(newdata)) {
    rows <- stored_scores(fit[["rows"]], "its rows")
    if (!is.list(rows) || !is.list(rows$parts) || !is_number(rows$height) ||
      sum(lengths(rows$parts)) != rows$height * as.double(p)) {
      fail_damaged()
    }
    return(
      new_input(
        rows$parts, rows$height, p, colnames(fit$means), rows$row_names, na.action = fit$na.action
      )
    )
  }
  if (is_lazy(newdata)) {
    fail("argument", "A quadratic rule scores only rows in memory.", i = "`collect()` them first.")
  }
  input <- read_new(fit, newdata, colnames(fit$means), p)
  check_not_scaled(input, colMeans(fit$means))
  input
}

#' @export
checked_fit.mv_qda <- function(fit) {
  k <- max(length(fit$prior), 2)
  need_numbers(fit$means, c(k, NA))
  need_numbers(fit$scaling, c(ncol(fit$means), ncol(fit$means), k))
  need_numbers(fit$ldet, k)
  if (!all(names(fit$prior) %in% fit$lev)) fail_damaged()
  if (!is.null(fit$pca)) scored_fit(fit$pca)
  fit
}

#' @rdname predict.mv_lda
#' @export
summary.mv_qda <- function(object, ...) {
  check_no_dots(...)
  structure(rule_summary(checked_fit(object)), class = "summary.mv_qda")
}

#' @rdname predict.mv_lda
#' @export
print.mv_qda <- function(x, digits = max(3, getOption("digits") - 3), ...) {
  if (inherits(x, "mv_qda")) checked_fit(x)
  cat_heading("A quadratic rule", ncol(x$means), x, n = x$N)
  print_groups(x, digits)
  invisible(x)
}

#' @rdname predict.mv_lda
#' @export
print.summary.mv_qda <- function(x, digits = max(3, getOption("digits") - 3), ...) {
  print.mv_qda(x, digits)
  print_judgement(x, digits)
  invisible(x)
}
