"""A vector of float32 lanes for numba, whose own vectoriser will not keep a tile of sums in registers.

The vectors are plain LLVM ones, which compile for any processor. Loads and stores are not bounds-checked.
"""

from typing import Any

from llvmlite import binding, ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, models, register_model

# Four running sums and their operands must fit in the processor's registers.
LANES = 32 if binding.get_host_cpu_features().get("avx512f") else 16
_VECTOR = ir.VectorType(ir.FloatType(), LANES)


class _Lanes(types.Type):
    pass


_lanes = _Lanes("Lanes")


@register_model(_Lanes)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, numba_type: Any) -> None:
        super().__init__(manager, numba_type, _VECTOR)


def _address(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    kind = signature.args[0]
    array = context.make_array(kind)(context, builder, args[0])
    return builder.bitcast(cgutils.get_item_pointer(context, builder, kind, array, args[1:3]), _VECTOR.as_pointer())


@intrinsic
def load(typing: Any, matrix: Any, row: Any, column: Any) -> Any:
    """matrix[row, column : column + LANES]"""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.load(_address(context, builder, signature, args), align=4)

    return _lanes(matrix, types.intp, types.intp), emit


@intrinsic
def store(typing: Any, matrix: Any, row: Any, column: Any, vector: Any) -> Any:
    """matrix[row, column : column + LANES] = vector"""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> None:
        builder.store(args[3], _address(context, builder, signature, args), align=4)

    return types.void(matrix, types.intp, types.intp, _lanes), emit


@intrinsic
def splat(typing: Any, value: Any) -> Any:
    """The value in every lane."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        first = builder.insert_element(_VECTOR(ir.Undefined), args[0], ir.IntType(32)(0))
        return builder.shuffle_vector(first, first, ir.VectorType(ir.IntType(32), LANES)(None))

    return _lanes(types.float32), emit


@intrinsic
def add_square(typing: Any, total: Any, a: Any, b: Any) -> Any:
    """total + (a - b) ** 2"""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        gap = builder.fsub(args[1], args[2])
        return builder.fadd(args[0], builder.fmul(gap, gap, flags=["contract"]), flags=["contract"])

    return _lanes(_lanes, _lanes, _lanes), emit


@intrinsic
def least(typing: Any, a: Any, b: Any) -> Any:
    """The smaller of a and b in each lane."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.select(builder.fcmp_ordered("<", *args), *args)

    return _lanes(_lanes, _lanes), emit
