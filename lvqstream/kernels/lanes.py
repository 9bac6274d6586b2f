"""Vectors of 8 or 16 floats for Numba, which the kernels fill with one frame per lane.

Each operation is written twice: in NumPy, which says what it means and runs when the JIT is off,
and as LLVM instructions, which LLVM fits to whatever vector width the CPU has. Lanes never mix in
arithmetic, so a frame gives the same bits alone as in a batch. Arrays are addressed as flat, and
compiled code checks no bounds.
"""

import functools
import operator
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import lower_builtin, models, register_model, type_callable

from lvqstream.arrays import Floats
from lvqstream.kernels import width

LANES = width.LANES
LINE = 16  # floats in a cache line
# Numba's cache tells kernels apart by their arguments' types. One whose arrays are laid out in
# vectors takes this, so that it never loads code that was compiled for the other width.
WIDTH_TAG = np.int16(0) if LANES == 16 else np.int8(0)
Vector = Floats

_FLOATS = ir.VectorType(ir.FloatType(), LANES)
_INTS = ir.VectorType(ir.IntType(32), LANES)


class VectorType(types.Type):
    def __init__(self) -> None:
        super().__init__(f"float32x{LANES}")


@register_model(VectorType)
class _VectorModel(models.PrimitiveModel):
    def __init__(self, manager: Any, numba_type: VectorType) -> None:
        super().__init__(manager, numba_type, _FLOATS)


_VECTOR = VectorType()
_TWO_VECTORS = (VectorType, VectorType)
_ARRAY_AND_INDEX = (types.Array, types.Integer)


def _compiles_to(emit: Callable[..., Any], kinds: tuple[type, ...], result: Any = _VECTOR) -> Any:
    """Have Numba replace the decorated function by `emit(builder, *arguments)`.

    An array arrives as its data pointer, and a tuple of results is returned as a tuple.
    """

    def lower(context: Any, builder: Any, called: Any, values: Any) -> Any:
        arguments = [
            context.make_array(kind)(context, builder, value).data
            if isinstance(kind, types.Array)
            else value
            for kind, value in zip(called.args, values, strict=True)
        ]
        made = emit(builder, *arguments)
        if isinstance(made, tuple):
            return context.make_tuple(builder, result, made)
        return context.get_dummy_value() if result is types.none else made

    def typer(*given: Any) -> Any:
        fits = len(given) == len(kinds) and all(map(isinstance, given, kinds))
        return result if fits else None

    def register(function: Callable[..., Any]) -> Callable[..., Any]:
        type_callable(function)(lambda context: functools.wraps(function)(typer))
        lower_builtin(function, *kinds)(lower)
        return function

    return register


def _address(builder: Any, data: Any, at: Any) -> Any:
    return builder.bitcast(builder.gep(data, [at], inbounds=True), _FLOATS.as_pointer())


def _shuffle(builder: Any, a: Any, b: Any, order: Any) -> Any:
    return builder.shuffle_vector(a, b, _INTS([int(lane) for lane in order]))


def _spread(builder: Any, number: Any) -> Any:
    single = builder.fptrunc(number, ir.FloatType())
    first = builder.insert_element(_FLOATS(ir.Undefined), single, ir.IntType(32)(0))
    return _shuffle(builder, first, first, [0] * LANES)


def _arithmetic(name: str) -> Callable[..., Any]:
    # "contract" lets a product and the sum that follows become one fused instruction.
    return lambda builder, a, b: getattr(builder, name)(a, b, flags=["contract"])


def _choice(comparison: str) -> Callable[..., Any]:
    return lambda builder, a, b: builder.select(builder.fcmp_ordered(comparison, a, b), a, b)


_compiles_to(_arithmetic("fadd"), _TWO_VECTORS)(operator.add)
_compiles_to(_arithmetic("fsub"), _TWO_VECTORS)(operator.sub)
_compiles_to(_arithmetic("fmul"), _TWO_VECTORS)(operator.mul)
_compiles_to(_arithmetic("fdiv"), _TWO_VECTORS)(operator.truediv)


@_compiles_to(lambda b, data, at: b.load(_address(b, data, at), align=4), _ARRAY_AND_INDEX)
def load(array: Floats, at: int) -> Vector:
    return array.reshape(-1)[at : at + LANES].copy().reshape(LANES)


@_compiles_to(
    lambda b, data, at, vector: b.store(vector, _address(b, data, at), align=4),
    (*_ARRAY_AND_INDEX, VectorType),
    types.none,
)
def store(array: Floats, at: int, vector: Vector) -> None:
    array.reshape(-1)[at : at + LANES] = vector


@_compiles_to(
    lambda b, data, at: _spread(b, b.load(b.gep(data, [at], inbounds=True))), _ARRAY_AND_INDEX
)
def broadcast(array: Floats, at: int) -> Vector:
    """One element in every lane."""
    return np.full(LANES, array.reshape(-1)[at], np.float32)


@_compiles_to(_spread, (types.Float,))
def constant(number: float) -> Vector:
    return np.full(LANES, number, np.float32)


@_compiles_to(_choice("<"), _TWO_VECTORS)
def lesser(a: Vector, b: Vector) -> Vector:
    return np.where(a < b, a, b)


@_compiles_to(_choice(">"), _TWO_VECTORS)
def greater(a: Vector, b: Vector) -> Vector:
    return np.where(a > b, a, b)


@_compiles_to(lambda b, low, high: _shuffle(b, low, high, range(1, LANES + 1)), _TWO_VECTORS)
def shift(vector: Vector, following: Vector) -> Vector:
    """Each lane takes its upper neighbour's value, and the last takes `following`'s first."""
    return np.append(vector[1:], following[0])


@_compiles_to(lambda b, low, high: _shuffle(b, low, high, range(0, 2 * LANES, 2)), _TWO_VECTORS)
def evens(vector: Vector, following: Vector) -> Vector:
    return np.append(vector, following)[::2]


@_compiles_to(lambda b, low, high: _shuffle(b, low, high, range(1, 2 * LANES, 2)), _TWO_VECTORS)
def odds(vector: Vector, following: Vector) -> Vector:
    return np.append(vector, following)[1::2]


_ROOT_HALF_BITS = int(np.float32(0.5**0.5).view(np.int32))


def _emit_frexp(builder: Any, vector: Any) -> tuple[Any, Any]:
    bits = builder.bitcast(vector, _INTS)
    exponent = builder.ashr(builder.sub(bits, _INTS(_ROOT_HALF_BITS)), _INTS(23))
    mantissa = builder.sub(bits, builder.shl(exponent, _INTS(23)))
    return builder.bitcast(mantissa, _FLOATS), builder.sitofp(exponent, _FLOATS)


@_compiles_to(_emit_frexp, (VectorType,), types.UniTuple(_VECTOR, 2))
def frexp(vector: Vector) -> tuple[Vector, Vector]:
    """m and e with vector = m·2^e and √½ ≤ m < √2."""
    exponent = (vector.view(np.int32) - _ROOT_HALF_BITS) >> 23
    return np.ldexp(vector, -exponent), exponent.astype(np.float32)


def _emit_transpose(
    builder: Any, source: Any, at: Any, stride: Any, target: Any, to: Any, gap: Any
) -> None:
    def row(data: Any, start: Any, step: Any, index: int) -> Any:
        return _address(builder, data, builder.add(start, builder.mul(step, step.type(index))))

    rows = [builder.load(row(source, at, stride, i), align=4) for i in range(LANES)]
    lane = np.arange(LANES)
    for bit in (
        1 << np.arange(LANES.bit_length() - 1)[::-1]
    ):  # each round swaps one bit of the row's index with the lane's
        low = np.where(lane & bit, LANES + (lane ^ bit), lane)
        for i in lane[lane & bit == 0]:
            a, b = rows[i], rows[i + bit]
            rows[i], rows[i + bit] = (_shuffle(builder, a, b, low + k) for k in (0, bit))
    for i, vector in enumerate(rows):
        builder.store(vector, row(target, to, gap, i), align=4)


@_compiles_to(_emit_transpose, (*_ARRAY_AND_INDEX, types.Integer) * 2, types.none)
def transpose(source: Floats, at: int, stride: int, target: Floats, to: int, gap: int) -> None:
    """Turn `LANES` vectors, `stride` apart, into their columns, stored in order `gap` apart."""
    rows = np.array([load(source, at + row * stride) for row in range(LANES)])
    for index, column in enumerate(rows.T):
        store(target, to + index * gap, column)


def _emit_prefetch(builder: Any, data: Any, at: Any) -> None:
    int32 = ir.IntType(32)
    address = builder.bitcast(builder.gep(data, [at]), ir.IntType(8).as_pointer())
    kind = ir.FunctionType(ir.VoidType(), [address.type, int32, int32, int32])
    hint = builder.module.declare_intrinsic("llvm.prefetch.p0", fnty=kind)
    builder.call(hint, [address, int32(0), int32(2), int32(1)])  # read, into level 2, data


@_compiles_to(_emit_prefetch, _ARRAY_AND_INDEX, types.none)
def prefetch(array: Floats, at: int) -> None:
    """Hint that an element will be read soon. It may lie past the array's end."""


def padded(count: int, multiple: int = LANES) -> int:
    return -(-count // multiple) * multiple


def scratch(vectors: int) -> Floats:
    """Zeroed memory for this many vectors, starting on a cache line."""
    memory = np.zeros(vectors * LANES + LINE, np.float32)
    start = -memory.ctypes.data % 64 // 4
    return memory[start : start + vectors * LANES]
