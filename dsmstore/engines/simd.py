"""SIMD vectors for kernels: 64 doubles or 16 floats that are added or multiplied at once. Each value is a "lane".

numba's own vectorised loops keep their sums in memory, while these stay in registers. LLVM splits each operation to
suit the processor. This module is imported only while a kernel is compiled.
"""
# mypy: ignore-errors

import operator

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

from dsmstore.engines.widths import FLOAT_LANES, LANES

REGISTERS = 32
INDEX = ir.IntType(32)


class Lanes(types.Type):
    def __init__(self, item, vector):
        super().__init__(f"lanes({item})")
        self.item, self.vector = item, vector


register_model(Lanes)(lambda manager, kind: models.PrimitiveModel(manager, kind, kind.vector))
doubles = Lanes(types.float64, ir.VectorType(ir.DoubleType(), LANES))
floats = Lanes(types.float32, ir.VectorType(ir.FloatType(), FLOAT_LANES))


def _shuffle(builder, first, second, picks):
    return builder.shuffle_vector(first, second, ir.VectorType(INDEX, len(picks))(list(picks)))


def _spread(context, builder, value, kind, lanes):
    """Return a vector with the same number in every lane. A vector is returned as it is."""
    if kind == lanes:
        return value
    first = builder.insert_element(lanes.vector(ir.Undefined), context.cast(builder, value, kind, lanes.item), INDEX(0))
    return _shuffle(builder, first, first, [0] * lanes.vector.count)


def _address(context, builder, kind, array, pointee, offset=None):
    data = context.make_array(kind)(context, builder, array).data
    return builder.bitcast(data if offset is None else builder.gep(data, [offset]), pointee.as_pointer())


def _define(function, emit):
    """Overload an operator for two vectors, or for a vector and a number."""
    type_callable(function)(lambda _: lambda a, b: next((kind for kind in (a, b) if isinstance(kind, Lanes)), None))

    def lower(context, builder, signature, values):
        given = zip(values, signature.args, strict=True)
        return emit(builder, *(_spread(context, builder, *one, signature.return_type) for one in given))

    for pair in [(Lanes, Lanes), (Lanes, types.Number), (types.Number, Lanes)]:
        lower_builtin(function, *pair)(lower)


# `contract` lets a product and a sum fuse into one instruction.
_define(operator.add, lambda builder, a, b: builder.fadd(a, b, flags=["contract"]))
_define(operator.mul, lambda builder, a, b: builder.fmul(a, b, flags=["contract"]))
_define(operator.sub, lambda builder, a, b: builder.fsub(a, b))
_define(operator.truediv, lambda builder, a, b: builder.fdiv(a, b))
_define(min, lambda builder, a, b: builder.select(builder.fcmp_ordered("<", a, b), a, b))
_define(max, lambda builder, a, b: builder.select(builder.fcmp_ordered(">", a, b), a, b))


def _first_items(context, builder, kind, array):
    vector = ir.VectorType(context.get_data_type(kind.dtype), LANES)
    return builder.load(_address(context, builder, kind, array, vector), align=4)


@intrinsic
def load_lanes(_, array):
    """Load the first 64 items of an array as a vector of doubles."""

    def emit(context, builder, _, values):
        return builder.fpext(_first_items(context, builder, array, values[0]), doubles.vector)

    return doubles(array), emit


@intrinsic
def store_lanes(_, array, value):
    def emit(context, builder, _, values):
        builder.store(values[1], _address(context, builder, array, values[0], value.vector), align=4)
        return context.get_dummy_value()

    return types.none(array, value), emit


@intrinsic
def where_positive(_, array, value, otherwise):
    """Like `np.where(array > 0, value, otherwise)`, for the first 64 items of the array."""

    def emit(context, builder, _, values):
        items = _first_items(context, builder, array, values[0])
        return builder.select(builder.fcmp_ordered(">", items, items.type(None)), values[1], values[2])

    return value(array, value, otherwise), emit


@intrinsic
def positive_lanes(_, value):
    """Return an integer whose bit i is set if lane i is above 0."""

    def emit(context, builder, _, values):
        above = builder.fcmp_ordered(">", values[0], value.vector(None))
        return builder.zext(builder.bitcast(above, ir.IntType(value.vector.count)), ir.IntType(64))

    return types.uint64(value), emit


@intrinsic
def add_in_any_order(_, total, number):
    """Add two numbers, and allow LLVM to reorder such additions, so that it can vectorise a sum."""
    return total(total, total), lambda _, builder, __, values: builder.fadd(*values, flags=["reassoc", "contract"])


@intrinsic
def spread(_, number):
    return floats(number), lambda context, builder, _, values: _spread(context, builder, values[0], number, floats)


def _access(kind, pointee):
    """Return two intrinsics, which load and store a value of the given type at an offset into an array."""

    def load(_, array, offset):
        def emit(context, builder, _, values):
            return builder.load(_address(context, builder, array, values[0], pointee, values[1]), align=1)

        return kind(array, types.intp), emit

    def store(_, array, offset, value):
        def emit(context, builder, _, values):
            builder.store(values[2], _address(context, builder, array, values[0], pointee, values[1]), align=1)
            return context.get_dummy_value()

        return types.none(array, types.intp, kind), emit

    return intrinsic(load), intrinsic(store)


load_floats, store_floats = _access(floats, floats.vector)
load_eight, store_eight = _access(types.uint64, ir.IntType(64))


@intrinsic
def equal_bytes(_, array, offset, byte):
    """Return an integer with a bit for each of the 64 bytes from `offset`, which is set if it equals `byte`."""
    lanes = Lanes(types.uint8, ir.VectorType(ir.IntType(8), 64))

    def emit(context, builder, _, values):
        loaded = builder.load(_address(context, builder, array, values[0], lanes.vector, values[1]), align=1)
        equal = builder.icmp_unsigned("==", loaded, _spread(context, builder, values[2], types.intp, lanes))
        return builder.bitcast(equal, ir.IntType(64))

    return types.uint64(array, types.intp, types.intp), emit


@intrinsic
def sums(_, array, offset):
    """Read 16 rows of 16 floats from `offset`, and return the vector of the rows' sums. It takes 15 additions."""

    def emit(context, builder, _, values):
        first = _address(context, builder, array, values[0], floats.vector, values[1])
        rows = [builder.load(builder.gep(first, [INDEX(row)]), align=4) for row in range(FLOAT_LANES)]
        while len(rows) > 1:
            rows = [
                builder.fadd(*(_shuffle(builder, a, b, range(parity, 2 * FLOAT_LANES, 2)) for parity in (0, 1)))
                for a, b in zip(rows[::2], rows[1::2], strict=True)
            ]
        return rows[0]

    return floats(array, types.intp), emit


@intrinsic
def total(_, value):
    """The sum of the lanes."""

    def emit(context, builder, _, values):
        lanes, count = values[0], value.vector.count
        while count := count // 2:
            lanes = builder.fadd(*(_shuffle(builder, lanes, lanes, range(at, at + count)) for at in (0, count)))
        return builder.extract_element(lanes, INDEX(0))

    return value.item(value), emit


@intrinsic
def registers(_):
    """Return an array of float vectors. LLVM keeps it in registers if all indices are constant after unrolling."""
    return types.CPointer(floats)(), lambda _, builder, *__: cgutils.alloca_once(builder, floats.vector, REGISTERS)
