#include "tests/support/random_module.h"

#include "core/base/support/fingerprint.h"
#include "tests/support/sketch.h"

namespace pga::test {
namespace {

class Dice {
public:
    explicit Dice(std::uint64_t seed)
        : m_state(seed)
    {
    }

    /// Both ends included.
    std::int64_t between(std::int64_t lowest, std::int64_t highest)
    {
        m_state = mixInto(m_state, 1);
        return lowest + static_cast<std::int64_t>(m_state % static_cast<std::uint64_t>(highest - lowest + 1));
    }
    bool oneIn(std::int64_t odds) { return between(1, odds) == 1; }

    template <typename Value>
    Value among(std::initializer_list<Value> values)
    {
        return values.begin()[between(0, std::ssize(values) - 1)];
    }

private:
    std::uint64_t m_state;
};

/// A tensor that is written all over, as a matrix.
struct Matrix {
    TensorId id;
    std::int64_t rows = 0;
    std::int64_t columns = 0;
    bool onChip = false;
};

/// C++ leaves the order of a call's arguments open, so each throw of the dice has a statement or a braced list.
class Generator {
public:
    std::shared_ptr<const Module> run(const Recipe& recipe) &&
    {
        m_matrices.push_back(addMatrix(TensorKind::Input, 256, 24, false));
        for (const std::uint32_t seed : recipe) {
            m_dice = Dice(seed);
            const auto step =
                m_dice.among({&Generator::addLayer, &Generator::addLayer, &Generator::addLayer, &Generator::overwrite,
                              &Generator::observe, &Generator::copyAcross, &Generator::addAwkwardInstruction});
            (this->*step)();
        }
        for (const Matrix& matrix : m_matrices) {
            if (matrix.id == m_matrices.back().id || m_dice.oneIn(3))
                produce(addMatrix(TensorKind::Output, matrix.rows, matrix.columns, false), matrix, {0, matrix.columns});
        }
        return m_sketch.share();
    }

private:
    DType anyType() { return m_dice.oneIn(4) ? DType::BFloat16 : DType::Float32; }
    Pattern patternOf(const Operand& access) { return m_sketch.module().patternOf(access); }

    Matrix addMatrix(TensorKind kind, std::int64_t rows, std::int64_t columns, bool onChip)
    {
        TensorSpec spec{{}, onChip ? Memory::Sbuf : Memory::Hbm, kind, anyType(), rows, columns};
        if (!onChip && m_dice.oneIn(2))
            spec.columns *= std::exchange(spec.rows, 1);
        return {m_sketch.addTensor(spec), rows, columns, onChip};
    }

    /// Mostly a recent one.
    Matrix anyMatrix(std::int64_t first = 0)
    {
        const std::int64_t last = std::ssize(m_matrices) - 1;
        first = std::min(last, m_dice.oneIn(4) ? first : std::max(first, last - 1));
        return m_matrices[static_cast<std::size_t>(m_dice.between(first, last))];
    }

    Operand rectangle(const Matrix& matrix, Interval rows, Interval columns, std::int64_t stride = 1)
    {
        return m_sketch.access(matrix.id, rows.begin * matrix.columns + columns.begin,
                               {{matrix.columns, rows.length()}, {stride, ceilDiv(columns.length(), stride)}});
    }

    /// Up to two free pairs, which may run backwards or, in a read, overlap and broadcast.
    Operand anyAccess(const Matrix& matrix, bool isWrite)
    {
        const std::int64_t row = m_dice.oneIn(3) ? m_dice.between(0, matrix.rows - 1) : 0;
        const std::int64_t mostRows = std::min(matrix.rows - row, partitionCount);
        Pattern pattern{{matrix.columns, m_dice.oneIn(3) ? m_dice.between(1, mostRows) : mostRows}};
        const std::int64_t step = m_dice.oneIn(3) ? m_dice.between(isWrite ? 1 : 0, 3) : 1;
        const Pair inner{step, m_dice.between(1, (matrix.columns - 1) / std::max<std::int64_t>(step, 1) + 1)};
        std::int64_t span = inner.step * (inner.count - 1) + 1;
        if (const std::int64_t outer = m_dice.between(isWrite ? span : 0, span + 2);
            m_dice.oneIn(3) && span + outer <= matrix.columns) {
            pattern.append({outer, 2});
            span += outer;
        } else if (!matrix.onChip && row + 2 * pattern[0].count <= matrix.rows && m_dice.oneIn(2)) {
            pattern.append({pattern[0].count * matrix.columns, 2});
        }
        const bool isBackwards = m_dice.oneIn(10);
        pattern.append({isBackwards ? -inner.step : inner.step, inner.count});
        const std::int64_t first = row * matrix.columns + m_dice.between(0, matrix.columns - span);
        return m_sketch.access(matrix.id, first - pattern.lowestReach(), pattern);
    }

    /// A new tile with the elements of `model`, perhaps with room to spare.
    Operand tileFor(const Operand& model, DType type)
    {
        const Pattern pattern = patternOf(model);
        const std::int64_t columns = pattern.elements() / pattern[0].count;
        const std::int64_t margin = m_dice.oneIn(5) ? 1 : 0;
        const TensorId tile = m_sketch.sbuf({}, columns + 2 * margin, {pattern[0].count, type});
        if (margin > 0 && m_dice.oneIn(2))
            m_sketch.fill(m_sketch.whole(tile));
        return m_sketch.at(tile, {margin, margin + columns});
    }

    Operand onChip(const Operand& access)
    {
        if (m_sketch.module().tensors[access.tensor].onChip() && !m_dice.oneIn(3))
            return access;
        const Operand tile = tileFor(access, m_dice.oneIn(4) ? DType::Float32 : access.dtype);
        m_sketch.move(access, tile);
        return tile;
    }

    /// Some instruction or two that make `to` from `from`. Only their operands matter to the passes.
    void derive(const Operand& from, const Operand& to)
    {
        const Operand source = onChip(from);
        const bool isDirect = m_sketch.module().tensors[to.tensor].onChip() && !m_dice.oneIn(3);
        const Operand result = isDirect ? to : tileFor(to, m_dice.oneIn(4) ? DType::Float32 : to.dtype);
        const std::int64_t kind = m_dice.between(0, 11);
        if (kind < 3) {
            const Operand weights = onChip(anyAccess(m_matrices.front(), false));
            const Pattern shape = patternOf(to);
            const Operand sums = m_sketch.whole(m_sketch.psum({}, shape.elements() / shape[0].count, {shape[0].count}));
            for (std::int64_t block = 0; block <= kind; ++block)
                m_sketch.matmul(source, weights, sums, block > 0);
            m_sketch.move(sums, result);
        } else if (kind == 3) {
            m_sketch.compute("Dropout", {source}, result);
        } else if (kind == 4) {
            const Operand extra = m_sketch.whole(m_sketch.sbuf({}, 1));
            m_sketch.add(m_sketch.operation("Activation"), {source}, {result, extra});
        } else if (kind == 5) {
            m_sketch.compute("TensorTensor", {source, onChip(anyAccess(anyMatrix(), false))}, result);
        } else {
            m_sketch.compute(m_dice.among({"Activation", "TensorScalar", "TensorReduce"}), {source}, result);
        }
        if (!isDirect)
            m_sketch.move(result, to);
    }

    /// Writes these columns of `to`, tile by tile, from windows that slide over `from`.
    void produce(const Matrix& to, const Matrix& from, Interval columns)
    {
        const std::int64_t width = m_dice.between(2, 8);
        const std::int64_t halo = m_dice.among({0, 0, 1, 2, 9});
        const std::int64_t stride = m_dice.among({1, 1, 1, 2});
        const std::int64_t height = to.onChip ? partitionCount : m_dice.among({128, 128, 100});
        for (std::int64_t row = 0; row < to.rows; row += height) {
            const Interval rows{row, std::min(row + height, to.rows)};
            for (std::int64_t column = columns.begin; column < columns.end; column += width) {
                const std::int64_t centre = column * from.columns / to.columns;
                const Interval window = Interval{centre - halo, centre + width + halo}.intersection({0, from.columns});
                const Interval sourceRows = rows.end <= from.rows ? rows : Interval{0, std::min(from.rows, height)};
                derive(rectangle(from, sourceRows, window, stride),
                       rectangle(to, rows, {column, std::min(column + width, columns.end)}));
            }
        }
    }

    void addLayer()
    {
        const Matrix from = anyMatrix();
        const bool isOnChip = m_dice.oneIn(3);
        const std::int64_t rows = isOnChip ? m_dice.among({4, 4, 128}) : m_dice.among({1, 4, 4, 4, 128, 150, 256});
        const Matrix to = addMatrix(TensorKind::Internal, rows, m_dice.between(5, 32), isOnChip);
        const std::int64_t padding = m_dice.among({0, 0, 2});
        const bool fillsAll = m_dice.oneIn(2);
        for (std::int64_t row = 0; padding > 0 && row < rows; row += partitionCount) {
            const Interval band{row, std::min(row + partitionCount, rows)};
            m_sketch.fill(rectangle(to, band, {0, fillsAll ? to.columns : padding}));
            if (!fillsAll)
                m_sketch.fill(rectangle(to, band, {to.columns - padding, to.columns}));
        }
        produce(to, from, {padding, to.columns - padding});
        m_matrices.push_back(to);
    }

    void overwrite()
    {
        if (m_matrices.size() == 1)
            return;
        const Operand to = anyAccess(anyMatrix(1), true);
        if (m_dice.oneIn(4))
            m_sketch.fill(to);
        else
            derive(m_dice.oneIn(3) ? to : anyAccess(anyMatrix(), false), to);
    }

    /// Makes the present content of something visible in an output of its own.
    void observe() { expose(anyAccess(anyMatrix(), false)); }

    void expose(const Operand& from)
    {
        const Pattern pattern = patternOf(from);
        const Operand to =
            m_sketch.whole(m_sketch.output({}, pattern.elements() / pattern[0].count, {pattern[0].count}));
        m_sketch.move(m_dice.oneIn(3) ? from : onChip(from), to);
    }

    /// One copy between two matrices, or within one, perhaps onto other rows.
    void copyAcross()
    {
        if (m_matrices.size() == 1)
            return;
        const Matrix from = anyMatrix();
        const Matrix to = anyMatrix(1);
        const std::int64_t rows = std::min({from.rows, to.rows, m_dice.among<std::int64_t>({2, 128})});
        const std::int64_t columns = m_dice.between(1, std::min(from.columns, to.columns) / 2);
        // A copy whose ends overlap has no defined result, so the ends take opposite halves.
        const auto place = [&](const Matrix& matrix, std::int64_t column) {
            const std::int64_t row = m_dice.between(0, matrix.rows - rows);
            return rectangle(matrix, {row, row + rows}, {column, column + columns});
        };
        const Operand source = place(from, 0);
        const Operand destination = place(to, to.columns - columns);
        m_sketch.add(ModuleTables::dmaCopy, {source}, {destination});
    }

    void addAwkwardInstruction()
    {
        const Matrix matrix = anyMatrix();
        Operand access = anyAccess(matrix, true);
        const std::int64_t kind = m_dice.between(0, 6);
        if (kind == 0) {
            m_sketch.add(m_sketch.operation("AllEngineBarrier"), std::span<const Operand>(), {});
        } else if (kind == 1 && !matrix.onChip) {
            expose(m_sketch.access(matrix.id, 0,
                                   {{1, matrix.columns}, {matrix.columns, std::min<std::int64_t>(matrix.rows, 4)}}));
        } else if (kind == 2) {
            access.dtype = access.dtype == DType::Float32 ? DType::Int32 : DType::Int16;
            expose(access);
        } else if (kind == 3 && matrix.onChip) {
            m_sketch.compute("CopyPredicated", {onChip(anyAccess(m_matrices.front(), false))}, access);
        } else {
            const Operand result = tileFor(access, DType::Float32);
            m_sketch.compute(m_dice.among({"IndirectLoad", "CollectiveCompute", "SomeKernel"}), {access}, result);
            expose(result);
        }
    }

    Sketch m_sketch;
    Dice m_dice{0};
    std::vector<Matrix> m_matrices;
};

} // namespace

RandomCase randomCase(const Recipe& recipe)
{
    static const Target trn1 = loadTarget("trn1");
    Dice dice(recipe.empty() ? 0 : ~recipe.front());
    RandomCase result{.module = Generator().run(recipe),
                      .target = trn1,
                      .limits = {.budget = Bytes(dice.among({60, 150, 50000}))},
                      .knobs = {Bytes(dice.between(1, 100)), Threshold{dice.among({100, 130, 200, 900})}}};
    result.target.sbufBytes = Bytes(dice.among({256, 320, 512, 100000}));
    return result;
}

} // namespace pga::test
