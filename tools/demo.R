# Installs what is missing, builds the package and analyses the King County house sales.
source("tools/setup.R")
install_loadstone(c("base64enc", "htmltools"))
library(loadstone)

heading <- function(text) cat("\n== ", text, " ", strrep("=", 76 - nchar(text)), "\n\n", sep = "")

print(mv_info())
houses <- mv_example("kc_house")
features <- houses[setdiff(names(houses), c("date", "price", "waterfront", "zipcode"))]

heading("One column is the sum of two others")
cat(tryCatch(mv_fa(features, 3), loadstone_error_singular = conditionMessage), "\n")
features$sqft_basement <- NULL

heading("Principal components")
print(summary(mv_pca(features, scale. = TRUE, rank. = 6)))

heading("Maximum-likelihood factors")
print(mv_fa(features, 3, rotation = "none"))

heading("Principal-component factors, rotated by varimax")
factors <- mv_fa(features, 3, method = "pc", scores = "regression")
print(factors)
cat("\nCorrelations of the factor scores with log price:\n")
print(round(mv_cor(log(houses$price), factors$scores)[1, ], 2))

heading("Canonical correlations")
print(
  mv_cca(houses[c("bathrooms", "grade")], houses[c("sqft_living", "sqft_above", "sqft_living15")])
)

heading("Report")
page <- file.path(getwd(), ".lib", "king-county.html")
mv_report(houses, page, title = "King County house sales", overwrite = TRUE, target = "price")
cat("Open", page, "in a browser.\n")
