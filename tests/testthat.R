library(testthat)
library(loadstone)

test_check("loadstone")
