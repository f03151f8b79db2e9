#include "core/readers/import/size_formula.h"

#include "core/base/support/error.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <limits>
#include <numeric>

namespace pga {
namespace {

/// It spreads through the arithmetic by itself.
constexpr double noValue = std::numeric_limits<double>::quiet_NaN();

struct FormulaFunction {
    std::string_view names; ///< Each has a blank before and after it.
    double (*apply)(double, double); ///< More arguments are folded from the left.
    bool isUnary = false;
};

double flooredRemainder(double a, double b)
{
    return a - b * std::floor(a / b);
}

constexpr auto formulaFunctions = std::to_array<FormulaFunction>({
    {" Add ", [](double a, double b) { return a + b; }},
    {" Mul And ", [](double a, double b) { return a * b; }},
    {" Rational IntTrueDiv FloatTrueDiv ", [](double a, double b) { return a / b; }},
    {" floordiv FloorDiv CleanDiv ", [](double a, double b) { return std::floor(a / b); }},
    {" CeilDiv ", [](double a, double b) { return std::ceil(a / b); }},
    {" mod Mod PythonMod ", flooredRemainder},
    {" Pow PowByNatural FloatPow ", [](double a, double b) { return std::pow(a, b); }},
    {" max Max Or ", [](double a, double b) { return std::max(a, b); }},
    {" min Min ", [](double a, double b) { return std::min(a, b); }},
    {" Equality Eq ", [](double a, double b) { return static_cast<double>(a == b); }},
    {" Unequality Ne ", [](double a, double b) { return static_cast<double>(a != b); }},
    {" StrictLessThan ", [](double a, double b) { return static_cast<double>(a < b); }},
    {" LessThan ", [](double a, double b) { return static_cast<double>(a <= b); }},
    {" StrictGreaterThan ", [](double a, double b) { return static_cast<double>(a > b); }},
    {" GreaterThan ", [](double a, double b) { return static_cast<double>(a >= b); }},
    {" Integer Float Symbol ToFloat Identity ", [](double a, double) { return a; }, true},
    {" floor FloorToInt ", [](double a, double) { return std::floor(a); }, true},
    {" ceiling CeilToInt ", [](double a, double) { return std::ceil(a); }, true},
    {" TruncToInt TruncToFloat ", [](double a, double) { return std::trunc(a); }, true},
    {" RoundToInt ", [](double a, double) { return std::nearbyint(a); }, true},
    {" OpaqueUnaryFn_sqrt ", [](double a, double) { return std::sqrt(a); }, true},
});

class FormulaReader {
public:
    FormulaReader(std::string_view text, const SymbolValue& symbolValue)
        : m_rest(text)
        , m_symbolValue(symbolValue)
    {
    }

    double whole()
    {
        const double value = sum();
        return take("") && m_rest.empty() ? value : noValue;
    }

private:
    bool take(std::string_view token)
    {
        m_rest.remove_prefix(std::min(m_rest.find_first_not_of(' '), m_rest.size()));
        if (!m_rest.starts_with(token))
            return false;
        m_rest.remove_prefix(token.size());
        return true;
    }

    double closed(double value, std::string_view closer) { return take(closer) ? value : noValue; }

    double sum()
    {
        double value = product();
        while (true) {
            if (take("+"))
                value += product();
            else if (take("-"))
                value -= product();
            else
                return value;
        }
    }

    double product()
    {
        double value = power();
        while (true) {
            if (take("*"))
                value *= power();
            else if (take("//"))
                value = std::floor(value / power());
            else if (take("/"))
                value /= power();
            else
                return value;
        }
    }

    double power()
    {
        constexpr int deepest = 200;
        if (m_depth == deepest)
            return noValue;
        ++m_depth;
        double value = take("-") ? -power() : atom();
        if (take("**") || take("^"))
            value = std::pow(value, power());
        --m_depth;
        return value;
    }

    double atom()
    {
        if (take("("))
            return closed(sum(), ")");
        if (take("'"))
            return closed(sum(), "'");
        if (m_rest.find_first_of("0123456789") == 0) {
            double number = noValue;
            const char* end = std::from_chars(m_rest.data(), m_rest.data() + m_rest.size(), number).ptr;
            m_rest.remove_prefix(static_cast<std::size_t>(end - m_rest.data()));
            return number;
        }
        const std::string_view name = m_rest.substr(0, m_rest.find_first_of(" +-*/^(),='"));
        m_rest.remove_prefix(name.size());
        if (take("("))
            return call(name);
        if (take("=")) { // An assumption, such as positive=True.
            m_rest.remove_prefix(std::min(m_rest.find_first_of(",)"), m_rest.size()));
            return 0;
        }
        const std::optional<std::int64_t> value = name.empty() ? std::nullopt : m_symbolValue(name);
        return value ? static_cast<double>(*value) : noValue;
    }

    double call(std::string_view name)
    {
        std::vector<double> arguments;
        do
            arguments.push_back(sum());
        while (take(","));
        const std::string word = " " + std::string(name) + " ";
        const auto* function = std::ranges::find_if(formulaFunctions, [&](const FormulaFunction& known) {
            return known.names.find(word) != std::string_view::npos;
        });
        if (!take(")") || function == formulaFunctions.end()
            || std::ranges::any_of(arguments, [](double argument) { return std::isnan(argument); }))
            return noValue;
        return function->isUnary
            ? function->apply(arguments.front(), 0)
            : std::accumulate(arguments.begin() + 1, arguments.end(), arguments.front(), function->apply);
    }

    std::string_view m_rest;
    const SymbolValue& m_symbolValue;
    int m_depth = 0;
};

} // namespace

std::optional<double> valueOfSizeFormula(std::string_view formula, const SymbolValue& symbolValue)
{
    const double value = FormulaReader(formula, symbolValue).whole();
    return std::isfinite(value) ? std::optional(value) : std::nullopt;
}

std::vector<std::string> symbolsIn(std::string_view formula)
{
    std::vector<std::string> symbols;
    valueOfSizeFormula(formula, [&](std::string_view symbol) {
        symbols.emplace_back(symbol);
        return 1;
    });
    return symbols;
}

void refuseUnbound(const std::vector<std::string>& symbols)
{
    std::string names;
    for (const std::string& symbol : symbols)
        names += fmt::format("{}'{}'", names.empty() ? "" : ", ", symbol);
    if (!names.empty())
        throw Error(ErrorKind::UnboundDimension, {},
                    fmt::format("symbolic dimensions have no value: {}; give each with --dim NAME=N", names));
}

} // namespace pga
