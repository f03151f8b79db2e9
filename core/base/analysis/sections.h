#pragma once

#include "core/base/ir/module.h"

namespace pga {

using SectionId = Id<struct SectionTag>;

/// One section as a module of its own. What it shares with others is an input or an output there.
struct CutOut {
    Module module;
    IdVector<TensorId, TensorId> wholeTensors; ///< What each of its tensors is in the whole.
};

/// A module's stretches between the barriers that end a section. Nothing stays on chip across one, and nothing overlaps
/// it. So each section is split, fused and scheduled by itself, and those that are alike only once.
/// Most modules have no such barrier, and are one section.
class Sections {
public:
    /// Throws Error (Invalid) if a tensor on chip is used in two. The module must outlive this.
    explicit Sections(const Module& module);

    std::size_t count() const { return m_ends.size(); }
    auto ids() const { return m_ends.ids(); }
    InstructionId firstOf(SectionId id) const
    {
        return id == SectionId(0) ? InstructionId(0) : m_ends[SectionId(id.value - 1)];
    }
    InstructionId endOf(SectionId id) const { return m_ends[id]; }

    /// The first barrier that lies between two uses of a tensor. Not valid if there is none.
    InstructionId barrierWithin(TensorId storage) const;
    /// The internal tensors that it hands on, is handed, or runs past.
    Bytes sharedBytesIn(SectionId id) const { return m_sharedBytes[id]; }

    /// For a module of several. Sections that do the same give modules that areAlike.
    CutOut cutOut(SectionId id) const;

private:
    /// Of the uses of a tensor's bytes.
    struct Span {
        SectionId first;
        SectionId last;
    };

    void findSpans();
    bool isOwn(TensorId id) const;

    const Module& m_module;
    IdVector<SectionId, InstructionId> m_ends;
    IdVector<SectionId, Bytes> m_sharedBytes;
    IdVector<TensorId, Span> m_spans; // Empty for one section.
};

/// Whether two cut-outs of one module differ in nothing but names, so that every pass treats them the same.
bool areAlike(const Module& first, const Module& second);

} // namespace pga
