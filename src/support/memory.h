#pragma once

#include <cstdint>
#include <memory>
#include <new>

#ifdef __linux__
#include <sys/mman.h>
#include <unistd.h>
#endif

#include "support/index.h"

namespace loadstone {

// Page faults are half the cost of filling a large fresh array; huge pages avoid most of them.
inline void advise_huge_pages([[maybe_unused]] void* data, [[maybe_unused]] std::size_t bytes) {
#ifdef MADV_HUGEPAGE
  if (bytes < (std::size_t{4} << 20U)) return;
  const auto page = static_cast<std::size_t>(sysconf(_SC_PAGESIZE));
  if (std::align(page, page, data, bytes) != nullptr) {
    madvise(data, bytes / page * page, MADV_HUGEPAGE);
  }
#endif
}

// Uninitialised numbers that start on a cache line.
template <class Number>
class Buffer {
 public:
  explicit Buffer(Index size) : storage_(new Number[size + kLine / sizeof(Number)]) {
    void* start = storage_.get();
    std::size_t bytes = size * sizeof(Number) + kLine;
    data_ = static_cast<Number*>(std::align(kLine, size * sizeof(Number), start, bytes));
    advise_huge_pages(data_, size * sizeof(Number));
  }

  Number* data() const { return data_; }

 private:
  static constexpr std::size_t kLine = 64;
  std::unique_ptr<Number[]> storage_;
  Number* data_;
};

}  // namespace loadstone
