#include "tests/support/sketch.h"

#include "core/base/ir/verify_module.h"

namespace pga::test {

TensorId Sketch::input(std::string_view name, std::int64_t columns, Form form)
{
    return addTensor({name, Memory::Hbm, TensorKind::Input, form.dtype, form.rows, columns});
}

TensorId Sketch::output(std::string_view name, std::int64_t columns, Form form)
{
    return addTensor({name, Memory::Hbm, TensorKind::Output, form.dtype, form.rows, columns});
}

TensorId Sketch::hbm(std::string_view name, std::int64_t columns, Form form)
{
    return addTensor({name, Memory::Hbm, TensorKind::Internal, form.dtype, form.rows, columns});
}

TensorId Sketch::sbuf(std::string_view name, std::int64_t columns, Form form)
{
    return addTensor({name, Memory::Sbuf, TensorKind::Internal, form.dtype, form.rows, columns});
}

TensorId Sketch::psum(std::string_view name, std::int64_t columns, Form form)
{
    return addTensor({name, Memory::Psum, TensorKind::Internal, form.dtype, form.rows, columns});
}

Operand Sketch::at(TensorId tensor, Interval columns)
{
    return block(tensor, 0, std::min(module().tensors[tensor].rows, partitionCount), columns.begin, columns.length());
}

InstructionId Sketch::move(const Operand& from, const Operand& to)
{
    const bool fromChip = module().tensors[from.tensor].onChip();
    if (fromChip == module().tensors[to.tensor].onChip())
        return add(fromChip ? ModuleTables::engineCopy : ModuleTables::dmaCopy, {from}, {to});
    return compute(fromChip ? "Save" : "Load", {from}, to);
}

InstructionId Sketch::fill(const Operand& to)
{
    return compute("Memset", {}, to, {Attribute::text("mode", "Const"), Attribute::number("constant", 0)});
}

InstructionId Sketch::compute(std::string_view opcode, std::initializer_list<Operand> inputs, const Operand& to,
                              std::vector<Attribute> attributes)
{
    return add(operation(opcode, std::move(attributes)), inputs, {to});
}

InstructionId Sketch::matmul(const Operand& moving, const Operand& stationary, const Operand& to, bool accumulates)
{
    return compute("Matmult", {moving, stationary}, to, {Attribute::flag("start_tensor_calc", !accumulates)});
}

Operand Sketch::tileLike(const Operand& access)
{
    const Pattern& pattern = module().patternOf(access);
    return whole(sbuf({}, pattern.elements() / pattern[0].count, {pattern[0].count, access.dtype}));
}

Operand Sketch::load(const Operand& from)
{
    const Operand tile = tileLike(from);
    move(from, tile);
    return tile;
}

Operand Sketch::exp(const Operand& from)
{
    const Operand tile = tileLike(from);
    compute("Activation", {from}, tile, {Attribute::text("func", "Exp")});
    return tile;
}

void Sketch::transform(const Operand& from, const Operand& to)
{
    const Operand loaded = load(from);
    const Operand result = tileLike(to);
    const Pair rows = module().patternOf(loaded)[0];
    const TensorId sums = sbuf({}, 1, {rows.count});
    compute("TensorReduce", {loaded}, whole(sums), {Attribute::text("op", "add"), Attribute::text("axis", "X")});
    const std::int64_t columns = module().patternOf(result)[1].count;
    compute("Activation", {access(sums, 0, {{1, rows.count}, {0, columns}})}, result,
            {Attribute::text("func", "Identity")});
    move(result, to);
}

std::shared_ptr<const Module> Sketch::share()
{
    verifyModule(module());
    return std::make_shared<Module>(module());
}

TensorId tensorNamed(const Module& module, std::string_view name)
{
    for (const TensorId id : module.tensors.ids()) {
        if (module.nameOf(id) == name)
            return id;
    }
    return {};
}

std::size_t countOf(const Module& module, std::string_view opcode)
{
    return static_cast<std::size_t>(std::ranges::count_if(module.instructions, [&](const Instruction& instruction) {
        return module.operationOf(instruction).opcode == opcode;
    }));
}

std::shared_ptr<const Module> twoLayers(std::int64_t tiles, std::int64_t width, std::int64_t halo)
{
    Sketch sketch;
    const Interval all{0, tiles * width};
    const TensorId x = sketch.input("x", all.end);
    const TensorId t = sketch.hbm("t", all.end);
    const TensorId y = sketch.output("y", all.end);
    for (Interval tile{0, width}; tile.end <= all.end; tile = {tile.end, tile.end + width})
        sketch.move(sketch.exp(sketch.load(sketch.at(x, tile))), sketch.at(t, tile));
    for (Interval tile{0, width}; tile.end <= all.end; tile = {tile.end, tile.end + width})
        sketch.transform(sketch.at(t, all.intersection({tile.begin - halo, tile.end + halo})), sketch.at(y, tile));
    return sketch.share();
}

} // namespace pga::test
