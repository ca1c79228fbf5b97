"""Several values at a time: 64 doubles in SIMD registers, or 8 bytes in one number.

numba keeps the sums of a vectorised loop in memory. As lanes they stay in registers, and LLVM splits each
operation to suit whichever processor it runs on. Imported only while a kernel is compiled.
"""
# mypy: ignore-errors

import operator

from llvmlite import ir
from numba import types
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

LANES = 64
DOUBLES, FLOATS = ir.VectorType(ir.DoubleType(), LANES), ir.VectorType(ir.FloatType(), LANES)


class Lanes(types.Type):
    pass


lanes = Lanes("lanes")
register_model(Lanes)(lambda manager, kind: models.PrimitiveModel(manager, kind, DOUBLES))


def _spread(builder, value):
    if value.type == DOUBLES:
        return value
    first = builder.insert_element(DOUBLES(ir.Undefined), value, ir.IntType(32)(0))
    return builder.shuffle_vector(first, first, ir.VectorType(ir.IntType(32), LANES)(None))


def _address(context, builder, kind, array, vector):
    return builder.bitcast(context.make_array(kind)(context, builder, array).data, vector.as_pointer())


def _define(function, emit):
    """Let `function` take two arguments of which one, at least, is lanes."""
    pairs = [(lanes, lanes), (lanes, types.float64), (types.float64, lanes)]
    type_callable(function)(lambda _: lambda left, right: lanes if (left, right) in pairs else None)
    for pair in pairs:
        lower_builtin(function, *pair)(
            lambda _, builder, __, values: emit(builder, *(_spread(builder, v) for v in values))
        )


_define(operator.add, lambda builder, a, b: builder.fadd(a, b, flags=["contract"]))
_define(operator.mul, lambda builder, a, b: builder.fmul(a, b, flags=["contract"]))
_define(operator.sub, lambda builder, a, b: builder.fsub(a, b))
_define(operator.truediv, lambda builder, a, b: builder.fdiv(a, b))
_define(min, lambda builder, a, b: builder.select(builder.fcmp_ordered("<", a, b), a, b))
_define(max, lambda builder, a, b: builder.select(builder.fcmp_ordered(">", a, b), a, b))


@intrinsic
def zero_lanes(_):
    return lanes(), lambda *_: DOUBLES(None)


@intrinsic
def load_lanes(_, floats):
    """The first items of an array of FLOAT."""

    def emit(context, builder, _, values):
        return builder.fpext(builder.load(_address(context, builder, floats, values[0], FLOATS), align=4), DOUBLES)

    return lanes(floats), emit


@intrinsic
def store_lanes(_, doubles, value):
    def emit(context, builder, _, values):
        builder.store(values[1], _address(context, builder, doubles, values[0], DOUBLES), align=8)
        return context.get_dummy_value()

    return types.none(doubles, value), emit


@intrinsic
def where_positive(_, test, value, otherwise):
    def emit(context, builder, _, values):
        return builder.select(builder.fcmp_ordered(">", values[0], DOUBLES(None)), values[1], values[2])

    return lanes(test, value, otherwise), emit


def _eight_bytes(context, builder, kind, array, at):
    data = context.make_array(kind)(context, builder, array).data
    return builder.bitcast(builder.gep(data, [at]), ir.IntType(64).as_pointer())


@intrinsic
def load_eight(_, text, at):
    """Eight bytes as one number."""
    return types.uint64(text, types.int64), lambda context, builder, _, values: builder.load(
        _eight_bytes(context, builder, text, *values), align=1
    )


@intrinsic
def store_eight(_, text, at, value):
    def emit(context, builder, _, values):
        builder.store(values[2], _eight_bytes(context, builder, text, *values[:2]), align=1)
        return context.get_dummy_value()

    return types.none(text, types.int64, types.uint64), emit
