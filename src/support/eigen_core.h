// Eigen as a system header: its templates otherwise fill an install log with g++'s remarks about
// attributes on vector types.
#pragma once
#pragma GCC system_header

#include <Eigen/Core>
