"""Eight floats that compiled code treats as one number.

Each step of a filter waits for the one before, which leaves most of a processor idle. In lanes it
follows eight sets of parameters in about the time of one. Arithmetic, `min`, `max` and `math.sqrt`
work lane by lane, and a plain number counts as that number in every lane.
"""

import math
import operator
from collections.abc import Callable
from functools import reduce
from typing import Any

from llvmlite import ir
from numba import extending
from numba.core import cgutils, types
from numba.core.typeconv import Conversion
from numba.core.typing.templates import AbstractTemplate, infer_global
from numba.extending import lower_builtin, lower_cast, models, register_model

from fdtlearn.compiled import inlined

LANES = 8
Lanes = Any
intrinsic: Callable[[Callable], Callable] = extending.intrinsic  # Callers omit the first argument.
_VECTOR, _PLAIN = ir.VectorType(ir.DoubleType(), LANES), (types.Number, types.Boolean)
_ROUNDING = 1.5 * 2**52  # Added to a float, it leaves the nearest whole number in the last bits.
_TAYLOR = tuple((1 / math.factorial(n), 1 / math.factorial(n + 1)) for n in range(12, -1, -2))


class _Lanes(types.Type):
    def unify(self, context: Any, other: Any) -> Any:
        return self if isinstance(other, _PLAIN) else None

    def can_convert_from(self, context: Any, other: Any) -> Any:
        return Conversion.safe if isinstance(other, _PLAIN) else None


_LANES = _Lanes("lanes")
register_model(_Lanes)(lambda manager, kind: models.PrimitiveModel(manager, kind, _VECTOR))


@lower_cast(types.Boolean, _Lanes)
@lower_cast(types.Number, _Lanes)
def _spread(context: Any, builder: Any, kind: Any, _: Any, number: Any) -> Any:
    number, vector = context.cast(builder, number, kind, types.float64), _VECTOR(None)
    for lane in range(LANES):
        vector = builder.insert_element(vector, number, cgutils.int32_t(lane))
    return vector


def _define(function: Callable, emit: Callable, count: int = 2) -> None:
    @infer_global(function)
    class Typing(AbstractTemplate):
        def generic(self, kinds: tuple, _: Any) -> Any:
            return _LANES(*count * [_LANES]) if _LANES in kinds else None

    lower_builtin(function, *count * [_Lanes])(lambda _, builder, __, of: emit(builder, *of))


def _of_llvm(name: str) -> Callable:
    def emit(builder: Any, *vectors: Any) -> Any:
        kind = ir.FunctionType(_VECTOR, len(vectors) * [_VECTOR])
        known = cgutils.get_or_insert_function(builder.module, kind, f"llvm.{name}.v{LANES}f64")
        return builder.call(known, vectors)

    return emit


for _name, _emit in {"add": "fadd", "sub": "fsub", "mul": "fmul", "truediv": "fdiv"}.items():
    for _prefix in ("", "i"):
        _define(getattr(operator, _prefix + _name), getattr(ir.IRBuilder, _emit))
_define(operator.neg, ir.IRBuilder.fneg, 1)
_define(operator.pow, _of_llvm("pow"))
_define(math.sqrt, _of_llvm("sqrt"), 1)
_define(min, lambda builder, a, b: builder.select(builder.fcmp_ordered("<", b, a), b, a))
_define(max, lambda builder, a, b: builder.select(builder.fcmp_ordered(">", b, a), b, a))


def _address(context: Any, builder: Any, kind: Any, array: Any, row: Any) -> Any:
    parts = context.make_array(kind)(context, builder, array)
    return builder.gep(parts.data, [builder.mul(row, builder.extract_value(parts.shape, 1))])


def _lanes_at(*where: Any) -> Any:
    return where[1].bitcast(_address(*where), _VECTOR.as_pointer())


@intrinsic
def get(_: Any, table: Any, row: Any) -> Any:
    """A row of a contiguous table, which has a column for each lane."""

    def emit(context: Any, builder: Any, __: Any, of: Any) -> Any:
        return builder.load(_lanes_at(context, builder, table, *of), align=8)

    return _LANES(table, types.intp), emit


@intrinsic
def put(_: Any, table: Any, row: Any, lanes: Any) -> Any:
    def emit(context: Any, builder: Any, __: Any, of: Any) -> None:
        builder.store(of[2], _lanes_at(context, builder, table, *of[:2]), align=8)

    return types.void(table, types.intp, _LANES), emit


@intrinsic
def named_rows(_: Any, names: Any, table: Any) -> Any:
    """The first rows of such a table, as the fields of a named tuple's class."""
    count = len(names.instance_class._fields)
    kind = types.NamedUniTuple(_LANES, count, names.instance_class)

    def emit(context: Any, builder: Any, __: Any, of: Any) -> Any:
        rows = (_lanes_at(context, builder, table, of[1], cgutils.intp_t(n)) for n in range(count))
        return context.make_tuple(builder, kind, [builder.load(each, align=8) for each in rows])

    return kind(names, table), emit


@intrinsic
def row_pointer(_: Any, table: Any, row: Any) -> Any:
    """`table[row].ctypes` would count references at every step."""

    def emit(context: Any, builder: Any, __: Any, of: Any) -> Any:
        return _address(context, builder, table, *of)

    return types.CPointer(types.float64)(table, types.intp), emit


@intrinsic
def first(_: Any, lanes: Any) -> Any:
    def emit(context: Any, builder: Any, __: Any, of: Any) -> Any:
        return builder.extract_element(of[0], cgutils.int32_t(0))

    return types.float64(_LANES), emit


@intrinsic
def total(_: Any, lanes: Any) -> Any:
    def emit(context: Any, builder: Any, __: Any, of: Any) -> Any:
        each = (builder.extract_element(of[0], cgutils.int32_t(n)) for n in range(LANES))
        return reduce(builder.fadd, each)

    return types.float64(_LANES), emit


@intrinsic
def _nearest_power(_: Any, exponent: Any) -> Any:
    """The nearest whole number, and two to that power."""
    pair = types.UniTuple(exponent, 2)

    def emit(context: Any, builder: Any, __: Any, of: Any) -> Any:
        real = of[0].type
        whole = ir.VectorType(ir.IntType(64), LANES) if exponent == _LANES else ir.IntType(64)
        bits = builder.bitcast(builder.fadd(of[0], real(_ROUNDING + 1023), flags=["nsz"]), whole)
        bits = builder.shl(bits, whole(52))
        nearest = builder.sitofp(builder.sub(builder.lshr(bits, whole(52)), whole(1023)), real)
        return context.make_tuple(builder, pair, [nearest, builder.bitcast(bits, real)])

    return pair(exponent), emit


@inlined
def exp(power: Lanes) -> Lanes:
    """For compiled code, with powers held within ±700. Unlike the library's, it fills lanes."""
    exponent = min(max(power, -700.0), 700.0) / math.log(2)
    nearest, scale = _nearest_power(exponent)
    rest, even, odd = (exponent - nearest) * math.log(2), 0.0, 0.0
    for pair in _TAYLOR:  # Two short chains, of which neither waits for the other
        even, odd = even * rest**2 + pair[0], odd * rest**2 + pair[1]
    return (even + rest * odd) * scale
