#include "app/heap.h"

#include <malloc.h>
#include <sys/mman.h>

#include <cstdlib>
#include <memory>
#include <new>

namespace pga {
namespace {

/// A block of this size goes back to the system at once. Kept, such blocks leave holes that little else fits.
constexpr std::size_t largeBlock = std::size_t{4} << 20;

} // namespace

void keepFreedMemory()
{
#ifdef __GLIBC__
    mallopt(M_MMAP_THRESHOLD, largeBlock);
    mallopt(M_TOP_PAD, largeBlock / 4);
    mallopt(M_TRIM_THRESHOLD, 1 << 30);
#endif
}

} // namespace pga

// The sanitizers have an operator new of their own. Inlined, these would seem to GCC to mix new with free.
#if !defined(__SANITIZE_ADDRESS__) && !defined(__SANITIZE_THREAD__)

/// Large blocks ask for huge pages. In small ones, their page faults would take a seventh of a large sweep's time.
[[gnu::noinline]] void* operator new(std::size_t size)
{
    constexpr std::size_t pageBytes = 4096;
    void* const block = std::malloc(size == 0 ? 1 : size);
    if (block == nullptr)
        throw std::bad_alloc();
    if (void* pages = block; size >= pga::largeBlock && std::align(pageBytes, 1, pages, size) != nullptr)
        ::madvise(pages, size, MADV_HUGEPAGE);
    return block;
}

[[gnu::noinline]] void operator delete(void* block) noexcept
{
    std::free(block);
}

[[gnu::noinline]] void operator delete(void* block, std::size_t /*size*/) noexcept
{
    std::free(block);
}

#endif
