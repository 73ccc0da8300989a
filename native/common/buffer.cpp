#include "common/buffer.hpp"

#include <cstdint>
#include <new>

#ifdef __linux__
#include <sys/mman.h>
#endif

namespace certlearn {
namespace {

constexpr std::size_t kAlignment = 64;

// On a large table, page faults and TLB misses take a quarter of a shallow search.
void ask_for_huge_pages([[maybe_unused]] unsigned char* memory,
                        [[maybe_unused]] std::size_t bytes) {
#ifdef MADV_HUGEPAGE
  constexpr std::size_t kHugePage = std::size_t{2} << 20;
  const std::size_t skipped = -reinterpret_cast<std::uintptr_t>(memory) % kHugePage;
  if (bytes >= skipped + kHugePage)
    madvise(memory + skipped, (bytes - skipped) / kHugePage * kHugePage, MADV_HUGEPAGE);
#endif
}

}  // namespace

// The byte before the memory says how far it lies from the start of what was allocated. Aligned
// `new` would do, but needs a recent macOS.
void* allocate(std::size_t bytes) {
  auto* memory = static_cast<unsigned char*>(::operator new(bytes + kAlignment));
  const std::size_t shift = kAlignment - reinterpret_cast<std::uintptr_t>(memory) % kAlignment;
  memory += shift;
  memory[-1] = static_cast<unsigned char>(shift);
  ask_for_huge_pages(memory, bytes);
  return memory;
}

void Release::operator()(void* memory) const {
  auto* const bytes = static_cast<unsigned char*>(memory);
  ::operator delete(bytes - bytes[-1]);
}

}  // namespace certlearn
