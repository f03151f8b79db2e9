"""The operators that instructions take, in BIR's spelling. Kernels name them by NKI's functions or by numpy's."""
from functools import cache

from .faults import Lacking

ALU = {"add": "add", "subtract": "subtract", "multiply": "mult", "divide": "divide", "maximum": "max", "minimum": "min",
       "power": "pow", "equal": "is_equal", "not_equal": "not_equal", "less": "is_lt", "less_equal": "is_le",
       "greater": "is_gt", "greater_equal": "is_ge", "left_shift": "logical_shift_left",
       "right_shift": "logical_shift_right", "fmod": "mod", "mod": "mod",
       **{name: name for name in """bitwise_and bitwise_or bitwise_xor logical_and logical_or logical_xor abs_max
                                    abs_min average bypass""".split()}}
UNARY_ALU = {"abs": "abs", "invert": "bitwise_not", "logical_not": "logical_not", "ceil": "ceil", "floor": "floor",
             "trunc": "trunc"}
ACTIVATIONS = {"log": "Ln", "gelu_dx": "Derivative_Gelu", "silu_dx": "Derivative_silu", "erf_dx": "Derivative_Erf",
               "gelu_apprx_sigmoid_dx": "Derivative_Gelu_apprx_sigmoid",
               **{name: name.capitalize() for name in """abs arctan copy cos erf exp gelu gelu_apprx_sigmoid
                  gelu_apprx_tanh mish prelu reciprocal relu rsqrt sigmoid sign silu sin softplus sqrt square tan
                  tanh""".split()}}
_OTHER_NAMES = {"sum": "add", "prod": "multiply", "max": "maximum", "amax": "maximum", "min": "minimum",
                "amin": "minimum", "all": "logical_and", "any": "logical_or", "true_divide": "divide",
                "absolute": "abs", "remainder": "mod", "identity": "copy", "expit": "sigmoid"}


def name_of(operator: object) -> str:
    name = getattr(operator, "__name__", str(operator))
    return _OTHER_NAMES.get(name, name)


@cache
def alu_of(operator: object) -> str:
    name = name_of(operator)
    if name not in ALU | UNARY_ALU | ACTIVATIONS:
        raise Lacking(f"{name} is not known as an operator")
    return (ALU | UNARY_ALU).get(name, name)


@cache
def activation_of(operator: object) -> str:
    name = name_of(operator)
    if name not in ACTIVATIONS and name != "bypass":
        raise Lacking(f"{name} is not known as an activation function")
    return ACTIVATIONS.get(name, "Copy")
