"""A numba type that holds one float32 for each of `WIDTH` sequences, in SIMD registers.

Left to itself the compiler keeps running sums in memory; this type keeps them in registers. LLVM splits
it into whatever vectors the processor has. Values support `+`, `-` and `*`, and exist only in kernels.
"""

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

WIDTH = 32

_FLOATS = ir.VectorType(ir.FloatType(), WIDTH)
_INTEGERS = ir.VectorType(ir.IntType(32), WIDTH)
_MANTISSA_BITS = ir.Constant(_INTEGERS, 23)
_EXPONENT_BIAS = ir.Constant(_INTEGERS, 127)

_LanesType = type("LanesType", (types.Type,), {"__module__": __name__, "__qualname__": "_LanesType"})
_LANES = _LanesType("Lanes")
_ROWS = types.float32[:, ::1]

register_model(_LanesType)(lambda manager, kind: models.PrimitiveModel(manager, kind, _FLOATS))


def _instruction(signature: Any) -> Callable[[Callable[..., Any]], Any]:
    """Turn `emit(builder, *values)`, which writes LLVM instructions, into a function for kernels."""

    def define(emit: Callable[..., Any]) -> Any:
        def generate(context: Any, builder: Any, _signature: Any, values: Any) -> Any:
            arguments = [
                context.make_array(kind)(context, builder, value).data if kind == _ROWS else value
                for kind, value in zip(signature.args, values, strict=True)
            ]
            result = emit(builder, *arguments)
            return context.get_dummy_value() if result is None else result

        typers = {
            1: lambda _, a: (signature, generate),
            2: lambda _, a, b: (signature, generate),
            3: lambda _, a, b, c: (signature, generate),
        }
        return intrinsic(typers[len(signature.args)])

    return define


def _row_address(builder: Any, data: Any, row: Any) -> Any:
    return builder.bitcast(builder.gep(data, [builder.mul(row, cgutils.intp_t(WIDTH))]), _FLOATS.as_pointer())


@_instruction(_LANES(_ROWS, types.intp))
def load(builder: Any, data: Any, row: Any) -> Any:
    """`load(array, row)`, from a C-ordered float32 array [rows, WIDTH]."""
    return builder.load(_row_address(builder, data, row), align=4, typ=_FLOATS)


@_instruction(types.void(_ROWS, types.intp, _LANES))
def store(builder: Any, data: Any, row: Any, value: Any) -> None:
    """`store(array, row, value)`."""
    builder.store(value, _row_address(builder, data, row), align=4)


@_instruction(_LANES(types.float32))
def spread(builder: Any, number: Any) -> Any:
    """`spread(number)`: the same number in every lane."""
    first = builder.insert_element(ir.Constant(_FLOATS, None), number, cgutils.int32_t(0))
    return builder.shuffle_vector(first, first, ir.Constant(_INTEGERS, None))


@_instruction(_LANES(_LANES, _LANES))
def larger(builder: Any, first: Any, second: Any) -> Any:
    """`larger(first, second)`, lane by lane."""
    return builder.select(builder.fcmp_ordered(">", first, second), first, second)


@_instruction(_LANES(_LANES, _LANES))
def zero_below(builder: Any, value: Any, threshold: Any) -> Any:
    """`zero_below(value, threshold)`: keeps out subnormal numbers, which are slow on many processors."""
    return builder.select(builder.fcmp_ordered("<", value, threshold), ir.Constant(_FLOATS, None), value)


@_instruction(_LANES(_LANES))
def exponent_of(builder: Any, value: Any) -> Any:
    """`exponent_of(value)`: floor(log2(value)) for a positive value, and −127 for zero."""
    biased = builder.lshr(builder.bitcast(value, _INTEGERS), _MANTISSA_BITS)
    return builder.sitofp(builder.sub(biased, _EXPONENT_BIAS), _FLOATS)


@_instruction(_LANES(_LANES))
def two_to_the(builder: Any, exponent: Any) -> Any:
    """`two_to_the(exponent)`, for whole exponents from −126 to 127."""
    biased = builder.add(builder.fptosi(exponent, _INTEGERS), _EXPONENT_BIAS)
    return builder.bitcast(builder.shl(biased, _MANTISSA_BITS), _FLOATS)


def _define_operator(operation: Callable[[Any, Any], Any], instruction: str) -> None:
    def generate(_context: Any, builder: Any, _signature: Any, values: Any) -> Any:
        return getattr(builder, instruction)(*values, flags=["contract"])

    type_callable(operation)(lambda _: lambda a, b: _LANES if a == b == _LANES else None)
    lower_builtin(operation, _LanesType, _LanesType)(generate)


_define_operator(operator.add, "fadd")
_define_operator(operator.sub, "fsub")
_define_operator(operator.mul, "fmul")
