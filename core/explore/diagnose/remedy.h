#pragma once

#include "core/explore/diagnose/diagnosis.h"
#include "core/explore/evaluate/evaluate.h"

namespace pga {

/// A change that a user can make, which was simulated and is clearly better than making none.
struct Remedy {
    std::string action{}; ///< "Cast the matmuls to bfloat16"
    std::string price{}; ///< "matmuls round their inputs to bfloat16"; empty if it has none.
    Point point{}; ///< All the settings that it changes, but for the knobs and the skips.
    std::vector<std::string> skip{}; ///< The whole list.
    Splitting splitting{};
    std::string flags{}; ///< For `pga`, in a shell: "--auto-cast matmult".
    Score before{}; ///< With nothing changed.
    Score after{};
    std::vector<Cause> eased{}; ///< What it is meant to help with.

    /// In throughput, so that a larger batch can be set against a cast.
    double speedUp() const;
    /// "2.2 times as fast, from 4.12 ms to 1.87 ms", or "3.1 times the throughput".
    std::string gainText() const;
    /// A whole sentence.
    std::string priceText() const;
    /// The action, the gain and the price, in sentences.
    std::string text() const;
    /// It leaves the knobs, which name a cell rather than change the map.
    void applyTo(SweepSettings& settings) const;
    /// Its cell, for the subject that it was found for.
    Query queryFor(const Subject& subject) const;
};

/// What to do about a model.
struct Remedies {
    std::vector<Remedy> found{}; ///< The best first. Each stands alone: their gains do not multiply.
    std::vector<std::string> tried{}; ///< "the splitter's knobs", "casts"
    Query advised{}; ///< The best that the map has, on which the others build.
    Score score{}; ///< Of that.

    /// In its place by its gain.
    void add(Remedy remedy);
    /// The best remedy's cell, or else the advised one.
    Query best(const Subject& subject) const { return found.empty() ? advised : found.front().queryFor(subject); }
    /// The best remedy, or that there is none.
    std::string headline() const;
    /// For when there is none: what was tried, and what holds the run back.
    std::string whyNone(const Diagnosis& diagnosis) const;
};

} // namespace pga
