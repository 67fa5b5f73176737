"""Kernels compiled by Numba, from the firmware's own source."""

import inspect
from collections.abc import Callable
from functools import cached_property
from pathlib import Path
from typing import Any, TypeVar, cast

from llvmlite.binding import Linkage
from numba.core import types
from numba.core.caching import FunctionCache
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler
from numba.core.registry import CPUDispatcher
from numba.extending import intrinsic, register_jitable

from .plain import CONVERSIONS, copy_integers, zeros
from .pointers import type_of
from .sources import source_digest

__all__ = ["compiled", "copy_integers", "flattened", "kernel", "wrapped", "zeros"]

Function = TypeVar("Function", bound=Callable[..., Any])

# No reference counts, so compiled code cannot allocate; no GIL, so threads use every core.
OPTIONS = {"nopython": True, "nogil": True, "_nrt": False, "error_model": "numpy"}
OPTIONS["no_cfunc_wrapper"] = True

register_jitable(_nrt=False)(copy_integers)


class Compiled(CPUDispatcher):
    """A cached Numba function that is compiled once, whatever integers its callers pass."""

    def __init__(self, function: Callable[..., Any], pipeline: type[Compiler] = Compiler) -> None:
        super().__init__(function, targetoptions=dict(OPTIONS), pipeline_class=pipeline)
        self._cache = FunctionCache(function)
        # Numba watches only the function's own file, and would keep a stale copy of a callee.
        index = self._cache._cache_file
        index._source_stamp = source_digest(Path(function.__code__.co_filename))
        # It checks the version before it unpickles an index, which may name a struct that has gone.
        index._version += index._source_stamp

    def get_call_template(self, args: Any, kws: Any) -> Any:
        return super().get_call_template(self.parameter_types(args), kws)

    def parameter_types(self, given: Any) -> tuple[types.Type, ...]:
        return tuple(
            types.int64 if isinstance(kind, types.Integer) else types.unliteral(kind)
            for kind in given
        )


class Kernel(Compiled):
    """Its annotations give its types. From Python it takes any buffer for a struct or an array."""

    def parameter_types(self, given: Any = ()) -> tuple[types.Type, ...]:
        return tuple(map(type_of, self._annotations))

    @cached_property
    def _annotations(self) -> list[Any]:
        return [one.annotation for one in inspect.signature(self.py_func).parameters.values()]

    @cached_property
    def _entry(self) -> Callable[..., Any]:
        return self.compile(self.parameter_types())

    @cached_property
    def _conversions(self) -> list[tuple[int, Callable[[Any], Any]]]:
        places = enumerate(self._annotations)
        return [(at, CONVERSIONS[kind]) for at, kind in places if kind in CONVERSIONS]

    def __call__(self, *arguments: Any) -> Any:  # pyright: ignore[reportIncompatibleMethodOverride]
        converted = list(arguments)
        for at, convert in self._conversions:
            converted[at] = convert(converted[at])
        return self._entry(*converted)


class _FlatLibrary(JITCodeLibrary):
    def _optimize_final_module(self) -> None:
        for function in self.get_defined_functions():
            if function.linkage == Linkage.linkonce_odr:  # a callee's copy
                function.add_function_attribute("alwaysinline")
        super()._optimize_final_module()


class _Flattening(Compiler):
    def compile_extra(self, func: Callable[..., Any]) -> Any:
        self.state.library = _FlatLibrary(self.state.targetctx.codegen(), func.__qualname__)
        self.state.library.enable_object_caching()
        return super().compile_extra(func)


def kernel(function: Function) -> Function:
    return cast(Function, Kernel(function))


def compiled(function: Function) -> Function:
    """Compile a simulator function, which may call kernels."""
    return cast(Function, Compiled(function))


def flattened(function: Function) -> Function:
    """Compile a simulator's main loop with all that it calls inlined, as GCC's `flatten` does.

    Numba's own `forceinline` gives code that is as fast, but optimises it again in every caller.
    """
    return cast(Function, Compiled(function, _Flattening))


@intrinsic
def _wrapped(typing_context: Any, value: types.Type) -> Any:
    def low_word(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        word = context.cast(builder, args[0], types.int64, types.int32)
        return context.cast(builder, word, types.int32, types.int64)

    return types.int64(types.int64), low_word


wrapped = cast(Callable[[int], int], _wrapped)
