#pragma once

#include "core/lower/emit/masks.h"
#include "core/lower/emit/place.h"

namespace pga::lowering {

class Router;

/// Moves tiles between HBM and SBUF. A *route* is what the DMA lays across the partitions. Where that is not what the
/// tile has there, the Tensor engine transposes.
class Transfers {
public:
    Transfers(Emitter& emitter, Router& router);

    Masks& masks() { return m_masks; }

    /// The DMA casts to `dtype`.
    Tile load(const Place& place, const LoopBox& box, DType dtype);
    Tile loadVia(const Rows& route, const Place& place, const LoopBox& box, DType dtype);
    void loadInto(const Tile& target, const Place& place, const LoopBox& box);
    /// With no transpose, so that it can write some of a tile's partitions. With indices, `box` has one band.
    void loadDirectly(const Tile& target, const Place& given, const LoopBox& box);
    /// Deals a tile of a few partitions out to many: `place` is on chip, and has the nested loop of `box` as its rows.
    void stackInto(const Tile& target, const Place& place, const LoopBox& box);

    /// With `combining`, it is the DMA that combines the tile with what was there.
    void save(const Tile& tile, const Place& place, const LoopBox& box, OperationId combining = {});
    void saveVia(const Rows& route, const Tile& tile, const Place& place, const LoopBox& box,
                 OperationId combining = {});
    /// With indices, `box` has one band.
    void saveDirectly(Tile tile, const Place& place, const LoopBox& box, OperationId combining);
    void fill(const Place& given, const LoopBox& box, double value);

private:
    Tile loadCover(const Place& place, const LoopBox& box, DType dtype);
    void loadTransposed(const Rows& route, const Tile& target, const Place& place, const LoopBox& box);
    /// One DMA, or one for each step of the rows' loop if only those follow the buffer's rows.
    void move(Direction direction, OperationId operation, const Place& place, const LoopBox& box, Access inPlace,
              Access onChip);
    void moveIndirectly(Direction direction, OperationId operation, const Place& place, Access inPlace, Access onChip);
    /// Copies the one partition of `row` to all partitions of `target`.
    void replicate(const Tile& row, const Tile& target, const LoopBox& box);
    /// `box` is as `to` lays it out, and `source` has `fromRows` across its partitions.
    void transpose(const Tile& source, const Rows& fromRows, const Tile& to, const LoopBox& box);

    Emitter& m_emitter;
    Router& m_router;
    Masks m_masks;
    OperationId m_load;
    OperationId m_save;
    OperationId m_transpose;
    OperationId m_wholeProduct;
};

} // namespace pga::lowering
