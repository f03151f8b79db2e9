#pragma once

#include "core/explore/load/load.h"

namespace pga {

using Sizes = std::map<std::string, std::int64_t>;

constexpr std::int64_t maxDimension = std::int64_t{1} << 40;

/// The value of "past+seq" or "2*batch". Throws Error (BadSetting), with `place`, unless that is a whole number from 0
/// to maxDimension.
std::int64_t sizeByFormula(const std::string& formula, const Sizes& sizes, const std::string& place);

/// Of the bound dimensions and of those that follow them. Throws Error (BadSetting).
Sizes sizesOf(const LoadOptions& options);

/// Leaves in `options` the dimensions that the model has, and those that a formula needs. Another is dropped or
/// refused, as the options say.
void settleDimensions(const Model& model, LoadOptions& options, std::vector<std::string>& warnings);

/// Whether the name is one that people give to a batch: "batch", "batch_size", "b".
bool isBatchName(std::string_view name);

/// The line of Python that exports a graph in the reader's format, with axis 0 or 1 of its input open under `name`.
std::string dynamicExportOf(const Reader& reader, const std::string& name, int axis);

/// The refusal of a name that no dimension has. It lists those that there are, or says how `reader`'s format gets one.
Error noSuchDimension(const std::string& name, const std::vector<std::string>& dimensions,
                      const Reader* reader = nullptr);

} // namespace pga
