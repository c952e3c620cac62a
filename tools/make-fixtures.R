# Saves one small fit of each kind, with what it predicts, for the present format version. A file
# that exists is from a release, and must never be written again.
source("tools/setup.R")
install_loadstone()
library(loadstone)
source("tests/testthat/helper-saved.R")

fits <- example_fits()
file <- sprintf("tests/testthat/fixtures/fits-%d.rds", fits$pca$format_version)
if (file.exists(file)) stop(file, " exists. Raise format_version first.")
saveRDS(list(fits = fits, uses = lapply(fits, use_fit)), file, compress = "xz")
