#include "kernels/kernels.h"

namespace loadstone {
namespace {

const Kernels* active_kernels = &kBaselineKernels;

}  // namespace

std::vector<const Kernels*> available_kernels() {
  std::vector<const Kernels*> builds{&kBaselineKernels};
#ifdef LOADSTONE_HAS_AVX2
  if (!__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("fma")) return builds;
  builds.push_back(&kAvx2Kernels);
#endif
#ifdef LOADSTONE_HAS_AVX512
  if (!__builtin_cpu_supports("avx512f") || !__builtin_cpu_supports("avx512dq")) return builds;
  builds.push_back(&kAvx512Kernels);
#endif
  return builds;
}

void use_kernels(const Kernels& choice) { active_kernels = &choice; }

const Kernels& kernels() { return *active_kernels; }

}  // namespace loadstone
