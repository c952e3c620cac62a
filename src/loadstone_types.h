// Rcpp puts this first in RcppExports.cpp, which needs none of RcppEigen and compiles several times
// faster without it.
#pragma once

#define RcppEigen__RcppEigen__h  // NOLINT(bugprone-reserved-identifier): its include guard.
