#include "support/memory.h"

#ifdef __linux__
#include <sys/mman.h>
#include <unistd.h>
#endif

namespace loadstone {

void advise_huge_pages([[maybe_unused]] void* data, [[maybe_unused]] std::size_t bytes) {
#ifdef MADV_HUGEPAGE
  if (bytes < (std::size_t{2} << 20U)) return;
  const auto page = static_cast<std::size_t>(sysconf(_SC_PAGESIZE));
  if (std::align(page, page, data, bytes) != nullptr) {
    madvise(data, bytes / page * page, MADV_HUGEPAGE);
  }
#endif
}

}  // namespace loadstone
