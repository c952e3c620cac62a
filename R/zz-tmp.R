is_summary <- function(x) FALSE
is_sparse <- function(x) FALSE
