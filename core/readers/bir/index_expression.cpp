#include "core/readers/bir/index_expression.h"

#include "core/readers/bir/bir_fields.h"

#include <algorithm>

namespace pga::bir {
namespace {

using Result = std::optional<std::int64_t>;

std::int64_t valueOfAxis(std::string_view axis, const LoopNest& loops)
{
    for (std::size_t depth = loops.size(); depth-- > 0;) {
        if (loops[depth].axis == axis)
            return loops[depth].value;
    }
    throw Error(ErrorKind::Invalid, {}, "no enclosing loop has the axis '" + std::string(axis) + "'");
}

/// Version 2 writes {idx, coeff} or a bare expression; version 1 writes {AxisLabel, coef}.
Result evaluateTerm(JsonValue term, const LoopNest& loops)
{
    if (const JsonValue label = term["AxisLabel"]; label.exists())
        return multiplyAdd(valueOfAxis(stringField("AxisLabel", label), loops), integerField("coef", term["coef"]), 0);
    if (!term["idx"].exists())
        return evaluate(term, loops);
    const Result index = evaluate(term["idx"], loops);
    return index ? Result(multiplyAdd(*index, integerField("coeff", term["coeff"]), 0)) : index;
}

Result evaluateSum(JsonValue sum, const LoopNest& loops)
{
    if (sum["op_param"].exists())
        failStage("division in an index expression of BIR version 1 cannot be read");
    std::int64_t total = sum["c"].exists() ? integerField("c", sum["c"]) : 0;
    for (const JsonValue term : optionalListField("terms", sum["terms"])) {
        const Result value = evaluateTerm(term, loops);
        if (!value)
            return value;
        total = multiplyAdd(*value, 1, total);
    }
    return total;
}

Result evaluateDivision(JsonValue division, bool wantsRemainder, const LoopNest& loops)
{
    const Result numerator = evaluate(division["numer"], loops);
    const std::int64_t denominator = integerField("denom", division["denom"]);
    if (denominator <= 0)
        failField("denom", division["denom"], "positive");
    if (!numerator)
        return numerator;
    const std::int64_t remainder = *numerator % denominator;
    if (wantsRemainder)
        return remainder < 0 ? remainder + denominator : remainder;
    return *numerator / denominator - (remainder < 0 ? 1 : 0);
}

} // namespace

bool isIndexExpression(JsonValue value)
{
    return value["kind"].string().value_or("").ends_with("Kind");
}

Result evaluate(JsonValue expression, const LoopNest& loops)
{
    if (const Result constant = expression.integer())
        return constant;
    if (!expression.isObject())
        throw Error(ErrorKind::Malformed, {}, "an index must be a whole number or an expression");
    const std::string_view kind = expression["kind"].string().value_or("AffExprKind");
    if (kind == "AffExprKind" || kind == "SumKind")
        return evaluateSum(expression, loops);
    if (kind == "AffIVKind")
        return valueOfAxis(stringField("axis", expression["axis"]), loops);
    if (kind == "FloorDivKind" || kind == "ModuloKind")
        return evaluateDivision(expression, kind == "ModuloKind", loops);
    if (kind == "MultKind") {
        const Result factor = evaluate(expression["var"], loops);
        return factor ? Result(multiplyAdd(*factor, integerField("scale", expression["scale"]), 0)) : factor;
    }
    return std::nullopt;
}

std::int64_t multiplyAdd(std::int64_t a, std::int64_t b, std::int64_t c)
{
    std::int64_t result = 0;
    if (__builtin_mul_overflow(a, b, &result) || __builtin_add_overflow(result, c, &result))
        throw Error(ErrorKind::Invalid, {}, "an index overflows 64 bits");
    return result;
}

} // namespace pga::bir
