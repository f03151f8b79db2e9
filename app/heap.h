#pragma once

namespace pga {

/// Has the allocator keep freed memory for the next cell, but for the largest blocks. Handing it all back costs a fifth
/// of a large sweep's time in page faults. Call it first in main().
void keepFreedMemory();

} // namespace pga
