# lintr reads one file at a time, so what tests and benchmarks share is defined here first.
source("tools/setup.R")
library(testthat)
shared <- c("tests/testthat/helper*.R", "inst/bench/harness.R", "inst/bench/interface-calls.R")
for (file in Sys.glob(shared)) source(file)
found <- lintr::lint_dir(".", pattern = "[.](R|Rmd)$")
print(found)

# R lets a later file replace an earlier one's definition in silence.
code <- do.call(c, lapply(Sys.glob("R/*.R"), parse))
assignments <- Filter(function(line) is.call(line) && identical(line[[1]], quote(`<-`)), code)
defined <- vapply(assignments, function(line) deparse(line[[2]]), "")
twice <- unique(defined[duplicated(defined)])
if (length(twice) > 0) cat("Defined twice:", twice, "\n")
quit(status = length(found) + length(twice) > 0)
