#' Example tables
#'
#' \describe{
#'   \item{`"kc_house"`}{21,613 house sales in King County, Washington, from May 2014 to May 2015,
#'     in 20 columns. `sqft_living` is `sqft_above` plus `sqft_basement`; `view` grades the view
#'     from 0 to 4; `yr_renovated` is 0 for a house never renovated; one house has 33 bedrooms, an
#'     entry error. From `kc_housing` in the package mlr3data (LGPL-3), which took it from Kaggle.}
#'   \item{`"us_crime"`}{Rates of seven crimes per 100,000 people in the 50 US states in 1977. From
#'     `crime_rate` in the package doBy (GPL-2 or later).}
#' }
#'
#' @param name String: the table's name. If left out, the names are listed.
#' @return A data frame, or a character vector of names.
#' @examples
#' mv_example()
#' head(mv_example("us_crime"))
#' @export
mv_example <- function(name = NULL) {
  folder <- system.file("extdata", package = "loadstone")
  names <- sub("\\.rds$", "", list.files(folder, "\\.rds$"))
  if (is.null(name)) {
    return(names)
  }
  readRDS(file.path(folder, paste0(check_choice(name, names, "name"), ".rds")))
}
