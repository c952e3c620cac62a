# lintr reads one file at a time, so what tests and benchmarks share is defined here first.
source("tools/setup.R")
library(testthat)
for (file in Sys.glob(c("tests/testthat/helper*.R", "inst/bench/harness.R"))) source(file)
found <- lintr::lint_dir(".", pattern = "[.](R|Rmd)$")
print(found)
quit(status = length(found) > 0)
