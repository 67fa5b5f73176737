"""Viper's pointer casts as Numba types. Never copied to a board.

As in viper, a load gives a signed machine integer, a store truncates, nothing is bounds-checked,
and `ptr32(int(pointer) + 4)` moves a pointer on by a word.
"""

import operator
from typing import Any

from numba.core import types
from numba.core.typeconv.castgraph import Conversion
from numba.core.typing.templates import AbstractTemplate, builtin_registry
from numba.extending import intrinsic, lower_builtin, lower_cast, models, register_model

infer_global: Any = builtin_registry.register_global


class Pointer(types.Type):
    def __init__(self, dtype: types.Type) -> None:
        self.dtype = dtype
        super().__init__(f"viper_pointer({dtype})")

    def can_convert_from(self, typingctx: Any, other: types.Type) -> Any:
        fits = isinstance(other, types.Buffer) and other.dtype == self.dtype and other.is_contig
        return Conversion.safe if fits else None


@register_model(Pointer)
class PointerModel(models.PrimitiveModel):
    def __init__(self, manager: Any, pointer: Pointer) -> None:
        super().__init__(manager, pointer, manager[pointer.dtype].get_data_type().as_pointer())


@lower_cast(types.Buffer, Pointer)
def buffer_to_pointer(context: Any, builder: Any, source: Any, target: Any, value: Any) -> Any:
    return context.make_array(source)(context, builder, value).data


def pointer_cast(pointer: Pointer) -> Any:
    def cast(typingctx: Any, source: types.Type) -> Any:
        def from_address(context: Any, builder: Any, signature: Any, args: Any) -> Any:
            return builder.inttoptr(args[0], context.get_value_type(pointer))

        if isinstance(source, types.Integer):
            return pointer(types.int64), from_address
        return pointer(pointer), lambda context, builder, signature, args: args[0]

    return intrinsic(cast)


ptr8 = pointer_cast(Pointer(types.uint8))
ptr32 = pointer_cast(Pointer(types.int32))


@infer_global(int)
class Address(AbstractTemplate):
    def generic(self, args: Any, kws: Any) -> Any:
        return types.int64(*args) if args and isinstance(args[0], Pointer) else None


@lower_builtin(int, Pointer)
def address(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    return builder.ptrtoint(args[0], context.get_value_type(types.int64))


@infer_global(operator.getitem)
class Load(AbstractTemplate):
    def generic(self, args: Any, kws: Any) -> Any:
        return types.int64(args[0], types.int64) if isinstance(args[0], Pointer) else None


@infer_global(operator.setitem)
class Store(AbstractTemplate):
    def generic(self, args: Any, kws: Any) -> Any:
        pointer = args[0]
        return (
            types.none(pointer, types.int64, types.int64) if isinstance(pointer, Pointer) else None
        )


@lower_builtin(operator.getitem, Pointer, types.Integer)
def load(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    value = builder.load(builder.gep(args[0], [args[1]]))
    return context.cast(builder, value, signature.args[0].dtype, types.int64)


@lower_builtin(operator.setitem, Pointer, types.Integer, types.Integer)
def store(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    value = context.cast(builder, args[2], types.int64, signature.args[0].dtype)
    builder.store(value, builder.gep(args[0], [args[1]]))
    return context.get_dummy_value()
