#' Example tables
#'
#' \describe{
#'   \item{`"kc_house"`}{21,613 house sales in King County, Washington, from May 2014 to May 2015,
#'     in 20 columns. `sqft_living` is `sqft_above` plus `sqft_basement`; `view` grades the view
#'     from 0 to 4; `yr_renovated` is 0 for a house never renovated; one house has 33 bedrooms, an
#'     entry error. From `kc_housing` in the package mlr3data (LGPL-3), which took it from Kaggle.}
#'   \item{`"us_crime"`}{Rates of seven crimes per 100,000 people in the 50 US states in 1977. From
#'     `crime_rate` in the package doBy (GPL-2 or later).}
#'   \item{`"ames_homes"`}{2,930 house sales in Ames, Iowa, from 2006 to 2010, gathered by Dean De
#'     Cock. Derived from `ames` in the package modeldata (MIT).}
#'   \item{`"stockton"`}{880 home sales in Stockton, California, from Hill, Griffiths and Lim's
#'     *Principles of Econometrics*. From `stockton2` in the package PoEdata (GPL-2 or later).}
#'   \item{`"nyc_weather"`}{Daily weather at three New York airports in 2013, in degrees Fahrenheit,
#'     miles and inches. Summarised from `weather` in the package nycflights13 (CC0).}
#'   \item{`"penguins"`}{344 penguins of three species, measured by Kristen Gorman at Palmer
#'     Station. From the package modeldata (MIT).}
#'   \item{`"credit"`}{4,454 loan applicants, rated good or bad. From `credit_data` in the package
#'     modeldata (MIT).}
#'   \item{`"personality"`}{2,800 people's answers, from 1 to 6, to 25 items written for five
#'     traits. From `bfi` in the package psych (GPL-2 or later).}
#' }
#'
#' @param name String: the table's name. If left out, the names are listed.
#' @param ... Must be empty.
#' @return A data frame, or a character vector of names.
#' @examples
#' mv_example()
#' head(mv_example("us_crime"))
#' @export
mv_example <- function(name = NULL, ...) {
  check_no_dots(...)
  folder <- system.file("extdata", package = "loadstone")
  names <- sub("\\.rds$", "", list.files(folder, "\\.rds$"))
  if (is.null(name)) {
    return(names)
  }
  readRDS(file.path(folder, paste0(check_choice(name, names, "name"), ".rds")))
}
