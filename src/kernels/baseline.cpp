// SSE2 on x86-64, NEON on Arm.
#include "kernels/prelude.h"

#define LOADSTONE_LANES 2
#include "kernels/bodies.h"

const loadstone::Kernels loadstone::kBaselineKernels = kernel_table("baseline");
