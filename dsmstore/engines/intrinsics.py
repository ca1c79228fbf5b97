"""Machine instructions that numba does not offer. Imported only while a kernel is compiled."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic


def _array_at(_: Any, address: Any, shape: Any, dtype: Any) -> Any:
    kind = types.Array(dtype.instance_type, shape.count, "C")

    def emit(context: Any, builder: Any, _: Any, arguments: Any) -> Any:
        array, item = context.make_array(kind)(context, builder), context.get_data_type(kind.dtype)
        lengths = cgutils.unpack_tuple(builder, arguments[1])
        strides = [size := context.get_constant(types.intp, context.get_abi_sizeof(item))]
        for length in lengths[:0:-1]:
            strides.insert(0, builder.mul(strides[0], length))
        data = builder.inttoptr(arguments[0], item.as_pointer())
        context.populate_array(array, data=data, shape=lengths, strides=strides, itemsize=size, meminfo=None)
        return array._getvalue()

    return kind(address, shape, dtype), emit


def _prefetch(_: Any, array: Any) -> Any:
    def emit(context: Any, builder: Any, _: Any, arguments: Any) -> Any:
        address, number = context.get_value_type(types.voidptr), ir.IntType(32)
        kind = ir.FunctionType(ir.VoidType(), [address, number, number, number])
        data = context.make_array(array)(context, builder, arguments[0]).data
        for_reading, all_caches, as_data = number(0), number(3), number(1)
        function = builder.module.declare_intrinsic("llvm.prefetch.p0", fnty=kind)
        builder.call(function, [builder.bitcast(data, address), for_reading, all_caches, as_data])
        return context.get_dummy_value()

    return types.none(array), emit


def _count_ones(_: Any, number: Any) -> Any:
    return number(number), lambda _, builder, __, arguments: builder.ctpop(arguments[0])


count_ones = intrinsic(_count_ones)
array_at = intrinsic(_array_at)  # numba.carray, without the reference counting that it needs
prefetch = intrinsic(_prefetch)  # start to load an array's first cache line
