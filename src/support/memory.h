#pragma once

#include <memory>

#include "support/index.h"

namespace loadstone {

// Page faults are most of the cost of filling a large fresh array; huge pages avoid them.
void advise_huge_pages(void* data, std::size_t bytes);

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
