#pragma once

#include "core/base/support/files.h"
#include "core/explore/sweep/sweep.h"

namespace pga {

// From a file to one cell's module, for the uses that explain, tune or write it.

/// Opens an input as one module: the whole, or the part that the settings name. Throws as openSubject does, and Error
/// (BadSetting), which lists the parts, if there are several and none is named.
Subject openModule(Input input, SweepSettings settings, const std::stop_token& stop = {});

/// The sweep that settles what the settings leave open. It is the one of `pga sweep`, so it goes by parts if `parting`
/// allows that and the module is too large to be swept whole. Throws Stopped, or Error (BadSetting) for a map that has
/// no winner by its nature.
SweepResult sweepForWinner(const Subject& module, Parting parting, Executor& executor,
                           const SweepListener& listener = {}, const std::stop_token& stop = {});

/// Whether the settings name one cell, so that no sweep is needed.
bool namesOneCell(const SweepSettings& settings);

struct ChosenCell {
    Subject module; ///< With the cell's own settings.
    Splitting splitting;

    const Study& study() const { return module.study(); }
};

/// The one that the module's settings name.
ChosenCell namedCellOf(const Subject& module, const std::stop_token& stop = {});
/// The winner, the stock cell or the baseline of that sweep.
ChosenCell cellFor(Advice advice, const Subject& module, const SweepResult& swept, const std::stop_token& stop = {});

/// The same as something to score.
Query queryFor(Advice advice, const Subject& subject, const SweepResult& swept);

/// A module as BIR JSON, for the study's target.
void writeModule(const Module& module, const Study& study, const TextSink& sink);

} // namespace pga
