#include "core/output/html/maps.h"

#include "core/base/support/figures.h"
#include "core/explore/suite/suite_summary.h"
#include "core/output/report/palette.h"

#include <algorithm>
#include <cmath>

namespace pga {
namespace {

template <typename ValueOf>
IdVector<CellId, std::optional<double>> valuesOn(const Grid& grid, const ValueOf& valueOf)
{
    IdVector<CellId, std::optional<double>> values;
    for (const CellId id : grid.cells())
        values.add(valueOf(id));
    return values;
}

/// From a value of the map to its colour.
std::function<Rgb(double)> colorsOf(const Grid& grid, const MapFigures& map)
{
    // Colours go by logarithms, in which less is better.
    const double sign = map.higherIsBetter ? -1 : 1;
    const auto costOf = [sign](double value) { return sign * std::log(std::max(value, 1e-300)); };
    std::vector<double> costs;
    for (const CellId id : grid.cells()) {
        if (const std::optional<double> value = map.values[id])
            costs.push_back(costOf(*value));
    }
    const auto range = costs.empty() ? std::ranges::minmax_result{0.0, 0.0} : std::ranges::minmax(costs);
    if (map.isRatio) {
        const double span = std::max({narrowestHeatSpan, -range.min, range.max});
        return [=](double value) { return rgbBetween(ratioStops, (1 - costOf(value) / span) / 2); };
    }
    if (costs.size() == grid.size() && isNearOrBelow(std::exp(range.max - range.min), 1))
        return [](double /*value*/) { return calmColor; };
    const double span = std::max(narrowestHeatSpan, range.max - range.min);
    return [=](double value) { return rgbBetween(heatStops, 1 - (costOf(value) - range.min) / span); };
}

std::string cellTextOf(const Maps& all, const MapFigures& map, CellId id)
{
    const std::optional<double> value = map.values[id];
    return value ? fmt::format("{}{}{}", id == all.best ? "★" : "", id == all.stock ? "◆" : "", map.textOf(*value))
                 : "infeasible";
}

std::string_view directionOf(const MapFigures& map)
{
    return map.higherIsBetter ? "higher is better" : "lower is better";
}

std::string marksKeyOf(const Maps& all)
{
    return fmt::format("{}{}", all.best.valid() ? " ★ is the best cell." : "",
                       all.stock.valid() ? " ◆ is the stock cell, which is what you get by changing nothing." : "");
}

Html mapHtml(const Maps& all, const MapFigures& map)
{
    const Grid& grid = all.grid;
    const std::function<Rgb(double)> colorOf = colorsOf(grid, map);
    const auto cellHtml = [&](CellId id) {
        const std::optional<double> value = map.values[id];
        if (!value)
            return html(R"(<td class="faint">{}</td>)", cellTextOf(all, map, id));
        return html(R"(<td class="{}" style="{}">{}</td>)", std::string_view(id == all.best ? "best" : ""),
                    fillOf(colorOf(*value)), cellTextOf(all, map, id));
    };
    Html rows;
    for (std::size_t row = grid.rowCount(); row-- > 0;) {
        Html cells;
        for (std::size_t column = 0; column < grid.columnCount(); ++column)
            cells += cellHtml(grid.cellAt(row, column));
        rows += html("<tr><th>{}</th>{}</tr>\n", grid.rows.labelAt(row), cells);
    }
    Html columns;
    for (std::size_t column = 0; column < grid.columns.values.size(); ++column)
        columns += html("<th>{}</th>", grid.columns.labelAt(column));
    return html(
        R"(<div class="wide"><h3>{} <span class="faint">({})</span></h3><table class="map">{}<tr><th></th>{}</tr></table></div>)",
        map.title, directionOf(map), rows, columns);
}

/// Where the parts of a picture go, in pixels. A text's width is judged by its length, since fonts differ.
class MapLayout {
public:
    static constexpr std::size_t margin = 10;
    static constexpr std::size_t line = 26; ///< The height of a cell, and of a title.

    explicit MapLayout(const Maps& all)
        : m_grid(all.grid)
    {
        for (std::size_t row = 0; row < m_grid.rowCount(); ++row)
            m_labels = std::max(m_labels, widthOf(m_grid.rows.labelAt(row)));
        m_labels = std::max(m_labels, widthOf(m_grid.rows.name));
        for (std::size_t column = 0; column < m_grid.columns.values.size(); ++column)
            m_cell = std::max(m_cell, widthOf(m_grid.columns.labelAt(column)));
        for (const MapFigures& map : all.maps) {
            for (const CellId id : m_grid.cells())
                m_cell = std::max(m_cell, widthOf(cellTextOf(all, map, id)));
        }
        m_cell = std::max(m_cell, roomForTitle / m_grid.columnCount());
    }

    std::size_t cellWidth() const { return m_cell; }
    std::size_t leftOf(std::size_t column) const { return m_labels + column * m_cell; }
    /// The first row is the lowest, as in the window.
    std::size_t topOf(std::size_t row) const { return (m_grid.rowCount() - row) * line; }
    std::size_t width() const { return leftOf(m_grid.columnCount()) + margin; }
    std::size_t height() const { return topOf(0) + (m_grid.isCurve() ? 1 : 3) * line; }

    static std::size_t widthOf(std::string_view text)
    {
        const auto startsCharacter = [](char byte) { return (static_cast<unsigned char>(byte) & 0xC0U) != 0x80U; };
        return 7 * static_cast<std::size_t>(std::ranges::count_if(text, startsCharacter)) + margin;
    }

private:
    static constexpr std::size_t roomForTitle = 270;

    const Grid& m_grid;
    std::size_t m_labels = 0;
    std::size_t m_cell = 0;
};

constexpr Rgb faintInk = 0x5c6570;

/// `top` is that of its line.
Html labelSvg(std::size_t x, std::size_t top, std::string_view anchor, std::string_view text, Rgb ink = faintInk)
{
    return html(R"(<text x="{}" y="{}" text-anchor="{}" fill="#{:06x}">{}</text>)", x, top + 17, anchor, ink, text);
}

Html mapSvg(const Maps& all, const MapFigures& map, const MapLayout& layout)
{
    const Grid& grid = all.grid;
    const std::function<Rgb(double)> colorOf = colorsOf(grid, map);
    const auto middleOf = [&](std::size_t column) { return layout.leftOf(column) + layout.cellWidth() / 2; };
    const std::size_t labelsEnd = layout.leftOf(0) - MapLayout::margin;
    Html drawing = html(R"svg(<text x="{}" y="17"><tspan font-weight="bold">{}</tspan> ({})</text>)svg",
                        layout.leftOf(0), map.title, directionOf(map));
    drawing += labelSvg(labelsEnd, 0, "end", grid.rows.name);
    for (std::size_t row = 0; row < grid.rowCount(); ++row)
        drawing += labelSvg(labelsEnd, layout.topOf(row), "end", grid.rows.labelAt(row));
    for (std::size_t column = 0; column < grid.columns.values.size(); ++column)
        drawing +=
            labelSvg(middleOf(column), layout.topOf(0) + MapLayout::line, "middle", grid.columns.labelAt(column));
    drawing += labelSvg((layout.leftOf(0) + layout.leftOf(grid.columnCount())) / 2,
                        layout.topOf(0) + 2 * MapLayout::line - MapLayout::margin, "middle", grid.columns.name);
    for (const CellId id : grid.cells()) {
        const std::size_t top = layout.topOf(grid.rowOf(id));
        const Rgb color = map.values[id] ? colorOf(*map.values[id]) : 0xf2f4f7;
        drawing +=
            html(R"(<rect x="{}" y="{}" width="{}" height="{}" fill="#{:06x}" stroke="#e8401c" stroke-width="{}"/>)",
                 layout.leftOf(grid.columnOf(id)) + 1, top + 1, layout.cellWidth() - 2, MapLayout::line - 2, color,
                 id == all.best ? 2 : 0);
        drawing += labelSvg(middleOf(grid.columnOf(id)), top, "middle", cellTextOf(all, map, id), inkOn(color));
    }
    return drawing;
}

} // namespace

Maps mapsOf(const SweepResult& result)
{
    const auto figuresOf = [&](auto read) {
        return valuesOn(result.grid, [&](CellId id) {
            const Score& score = result.cells[id]->score;
            return score.feasible() ? std::optional<double>(std::invoke(read, score)) : std::nullopt;
        });
    };
    // One unit for all cells, so that they compare digit by digit.
    Cycles longest;
    for (const std::optional<Cell>& cell : result.cells)
        longest = std::max(longest, cell->score.latency());
    const auto [unit, length] = longest < Cycles(2'000'000) ? std::pair("µs", 1e3) : std::pair("ms", 1e6);
    const MapFigures latency{fmt::format("Latency in {}", unit), figuresOf([length = length](const Score& score) {
                                 return static_cast<double>(score.latency().value) / length;
                             }),
                             figure::plain};
    const MapFigures other = result.grid.isScenario()
        ? MapFigures{"Items/s on a chip", figuresOf(&Score::itemsPerSecond), figure::plain, true}
        : MapFigures{"memeff", figuresOf(&Score::memeff), figure::plain, true};
    return {result.grid, result.grid.size() == 0 ? std::vector<MapFigures>() : std::vector{other, latency},
            winnerOf(result), result.stockId};
}

Maps mapsOf(const SuiteResult& result)
{
    const SuiteCells cells = cellsOf(result);
    if (cells.empty())
        return {};
    const auto mapOf = [&](const char* title, double SuiteCell::* ratio) {
        const auto ratioIn = [&](CellId id) {
            return cells[id].feasible() ? std::optional(cells[id].*ratio) : std::nullopt;
        };
        return MapFigures{
            .title = title, .values = valuesOn(result.grid(), ratioIn), .textOf = percentOverText, .isRatio = true};
    };
    return {result.grid(),
            {mapOf("Geometric mean", &SuiteCell::geometricMean), mapOf("Worst case", &SuiteCell::worst)},
            bestOf(cells),
            result.stockId()};
}

Maps mapsOf(const RecordDiff& diff)
{
    if (diff.grid.size() == 0)
        return {};
    const auto ratios = valuesOn(diff.grid, [&](CellId id) { return diff.cells[id].cyclesRatio(); });
    return {diff.grid, {{.title = "Cycles of B against A", .values = ratios, .textOf = ratioText, .isRatio = true}}};
}

Html mapsHtml(const Maps& maps)
{
    if (maps.maps.empty())
        return {};
    const Grid& grid = maps.grid;
    Html tables;
    for (const MapFigures& map : maps.maps)
        tables += mapHtml(maps, map);
    return html(R"(<div class="row maps">{}</div><p class="faint">Rows: {}.{}{}</p>)", tables, grid.rows.name,
                grid.isCurve() ? "" : " Columns: " + grid.columns.name + '.', marksKeyOf(maps));
}

std::string svgOf(const Maps& maps)
{
    if (maps.maps.empty())
        return {};
    const MapLayout layout(maps);
    Html drawing;
    std::size_t right = MapLayout::margin;
    for (const MapFigures& map : maps.maps) {
        drawing += html("<g transform=\"translate({} 0)\">{}</g>\n", right, mapSvg(maps, map, layout));
        right += layout.width();
    }
    const std::string key = "The figures are simulated." + marksKeyOf(maps);
    drawing += labelSvg(MapLayout::margin, layout.height(), "start", key);
    // It has its own background, so that it can be read in a dark notebook too.
    return html(
               R"(<svg xmlns="http://www.w3.org/2000/svg" width="{0}" height="{1}" viewBox="0 0 {0} {1}" font-family="sans-serif" font-size="11"><rect width="{0}" height="{1}" fill="#fff"/>{2}</svg>)",
               std::max(right, MapLayout::widthOf(key)), layout.height() + MapLayout::line, drawing)
        .markup;
}

} // namespace pga
