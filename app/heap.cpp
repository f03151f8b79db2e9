#include "app/heap.h"

#include <malloc.h>

namespace pga {

void keepFreedMemory()
{
#ifdef __GLIBC__
    mallopt(M_MMAP_THRESHOLD, 4 << 20); // Larger blocks go back at once. Kept, they leave holes that little else fits.
    mallopt(M_TOP_PAD, 64 << 20); // The size of a thread's heap, so that an empty one is not unmapped.
    mallopt(M_TRIM_THRESHOLD, 1 << 30);
#endif
}

} // namespace pga
