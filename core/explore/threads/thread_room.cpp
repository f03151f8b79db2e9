#include "core/explore/threads/thread_room.h"

#include <sys/resource.h>

#include <algorithm>

namespace pga {
namespace {

rlim_t limitOn(int resource)
{
    rlimit limit{RLIM_INFINITY, RLIM_INFINITY};
    ::getrlimit(resource, &limit);
    return limit.rlim_cur;
}

} // namespace

std::size_t threadsThatFit(std::size_t wanted)
{
    // Before it does any work, a thread takes address space for its stack and for a heap of its own.
    constexpr rlim_t heapBytes = 64 << 20;
    constexpr rlim_t usualStackBytes = 8 << 20;
    const rlim_t stackBytes = limitOn(RLIMIT_STACK) == RLIM_INFINITY ? usualStackBytes : limitOn(RLIMIT_STACK);
    // The program, the module and the cells need the other two thirds.
    const rlim_t room = std::min(limitOn(RLIMIT_AS), limitOn(RLIMIT_DATA)) / 3;
    return std::max<std::size_t>(std::min<rlim_t>(wanted, room / (stackBytes + heapBytes)), 1);
}

} // namespace pga
