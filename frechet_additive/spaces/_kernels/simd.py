"""A number type for compiled loops: one double from each of ``WIDTH`` matrices, in one register.

A loop that is written for one matrix then works on ``WIDTH`` of them. It cannot branch on their
entries: a comparison gives 1 or 0 in each lane, for ``where`` to choose by. LLVM splits the
vectors to fit whatever registers the processor has.
"""

import itertools
import operator
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, lower_builtin, models, register_model
from numba.extending import type_callable as declare

from ..._compile import compiled
from ...protocol import Array

WIDTH = 8
type Lanes = Any  # one such number, or an array of them: neither exists outside compiled code

_VECTOR = ir.VectorType(ir.DoubleType(), WIDTH)
_FLAGS = ("contract",)


class _LanesType(types.Type):  # type: ignore[misc]
    pass


_LANES = _LanesType("lanes")
register_model(_LanesType)(lambda manager, kind: models.PrimitiveModel(manager, kind, _VECTOR))


def _fill(context: Any, builder: Any, kind: Any, value: Any) -> Any:
    if kind == _LANES:
        return value
    double, vector = context.cast(builder, value, kind, types.float64), _VECTOR(None)
    for lane in range(WIDTH):
        vector = builder.insert_element(vector, double, ir.IntType(32)(lane))
    return vector


def _define(function: Any, arity: int, emit: Callable[..., Any], result: Any = _LANES) -> None:
    """Teach Numba a function of lanes. A plain number among its arguments fills every lane."""

    def infer(*kinds: Any) -> Any:
        known = all(isinstance(kind, _LanesType | types.Number) for kind in kinds)
        return result if known and _LANES in kinds else None

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        typed = zip(signature.args, values, strict=True)
        return emit(builder, *(_fill(context, builder, *pair) for pair in typed))

    typers = lambda a: infer(a), lambda a, b: infer(a, b), lambda a, b, c: infer(a, b, c)
    declare(function)(lambda _: typers[arity - 1])
    for kinds in itertools.product([_LanesType, types.Number], repeat=arity):
        if _LanesType in kinds:
            lower_builtin(function, *kinds)(lower)


def _llvm(name: str) -> Callable[..., Any]:
    def emit(builder: Any, *values: Any) -> Any:
        kind = ir.FunctionType(_VECTOR, [_VECTOR] * len(values))
        function = cgutils.get_or_insert_function(builder.module, kind, f"llvm.{name}.v{WIDTH}f64")
        return builder.call(function, values)

    return emit


def _arithmetic(name: str) -> Callable[..., Any]:
    return lambda builder, a, b: getattr(builder, name)(a, b, flags=_FLAGS)


def _comparison(sign: str) -> Callable[..., Any]:
    return lambda builder, a, b: builder.uitofp(builder.fcmp_ordered(sign, a, b), _VECTOR)


def _holds(builder: Any, condition: Any) -> Any:
    return builder.fcmp_unordered("!=", condition, _VECTOR(None))


def _anywhere(builder: Any, condition: Any) -> Any:
    bits = builder.bitcast(_holds(builder, condition), ir.IntType(WIDTH))
    return builder.icmp_unsigned("!=", bits, bits.type(0))


for _name, _instruction in {"add": "fadd", "sub": "fsub", "mul": "fmul", "truediv": "fdiv"}.items():
    _define(getattr(operator, _name), 2, _arithmetic(_instruction))
    _define(getattr(operator, "i" + _name), 2, _arithmetic(_instruction))
for _function, _sign in {operator.lt: "<", operator.le: "<=", operator.gt: ">"}.items():
    _define(_function, 2, _comparison(_sign))
_define(operator.neg, 1, lambda builder, a: builder.fneg(a))
_define(abs, 1, _llvm("fabs"))
_define(np.sqrt, 1, _llvm("sqrt"))
_define(np.exp, 1, _llvm("exp"))
_define(np.log, 1, _llvm("log"))
_define(np.copysign, 2, _llvm("copysign"))
_define(max, 2, lambda builder, a, b: builder.select(builder.fcmp_ordered(">", a, b), a, b))
_define(np.where, 3, lambda builder, test, a, b: builder.select(_holds(builder, test), a, b))
_define(np.any, 1, _anywhere, types.boolean)


@intrinsic  # type: ignore[untyped-decorator]
def spread(_: Any, number: Any) -> Any:
    """Return a number in every lane."""
    return _LANES(number), lambda context, builder, _, args: _fill(context, builder, number, *args)


@intrinsic  # type: ignore[untyped-decorator]
def extract(_: Any, lanes: Any, lane: Any) -> Any:
    """Return the double in one lane."""
    return types.float64(lanes, lane), lambda _, builder, __, args: builder.extract_element(*args)


def _address(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    data = context.make_array(signature.args[0])(context, builder, values[0]).data
    return builder.bitcast(builder.gep(data, [values[1]]), _VECTOR.as_pointer())


@intrinsic  # type: ignore[untyped-decorator]
def read(_: Any, row: Any, start: Any) -> Any:
    """Return ``row[start : start + WIDTH]`` of a contiguous row of doubles, which must hold it."""
    return _LANES(row, start), lambda *call: call[1].load(_address(*call), align=8)


@intrinsic  # type: ignore[untyped-decorator]
def write(_: Any, row: Any, start: Any, lanes: Any) -> Any:
    """Undo ``read``."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> None:
        builder.store(values[2], _address(context, builder, signature, values), align=8)

    return types.none(row, start, lanes), emit


@intrinsic  # type: ignore[untyped-decorator]
def as_lanes(_: Any, doubles: Any) -> Any:
    """View a contiguous array (..., WIDTH) as an array (...) of lanes."""
    kind = types.Array(_LANES, doubles.ndim - 1, "C", aligned=False)

    def emit(context: Any, builder: Any, _: Any, values: Any) -> Any:
        source = context.make_array(doubles)(context, builder, values[0])
        view = context.make_array(kind)(context, builder)
        context.populate_array(
            view,
            data=builder.bitcast(source.data, view.data.type),
            shape=cgutils.unpack_tuple(builder, source.shape)[:-1],
            strides=cgutils.unpack_tuple(builder, source.strides)[:-1],
            itemsize=8 * WIDTH,
            meminfo=source.meminfo,
        )
        context.nrt.incref(builder, doubles, values[0])
        return view._getvalue()

    return (kind(doubles), emit) if doubles.layout == "C" else None


@compiled
def workspace(rows: int, columns: int) -> Array:
    """Return room (rows, columns, WIDTH) at the start of a cache line, which holds 64 bytes."""
    count = rows * columns * WIDTH
    raw = np.empty(count + 8)
    skip = -np.intp(raw.ctypes.data) % 64 // 8
    return raw[skip : skip + count].reshape((rows, columns, WIDTH))


@compiled
def load(stack: Array, first: int, block: Array) -> None:
    """Copy the matrices from ``first`` on into a workspace. The last one fills any spare lanes."""
    last = len(stack) - 1
    for i in range(stack.shape[1]):
        for j in range(stack.shape[2]):
            for lane in range(WIDTH):
                block[i, j, lane] = stack[np.uintp(min(first + lane, last)), i, j]


@compiled
def store(block: Array, stack: Array, first: int) -> None:
    """Undo ``load``."""
    for i in range(stack.shape[1]):
        for lane in range(min(WIDTH, len(stack) - first)):
            for j in range(stack.shape[2]):
                stack[np.uintp(first + lane), i, j] = block[i, j, lane]


@compiled
def store_numbers(numbers: Lanes, array: Array, first: int) -> None:
    """Write one number for each of the matrices from ``first`` on."""
    for lane in range(min(WIDTH, len(array) - first)):
        array[first + lane] = extract(numbers, lane)
