"""Compiling the loops that read local copies, with Numba.

Compiled code is kept on disk. Numba notices a change only in a function's own file, so the folder
is named after all the source that the code can depend on.

In compiled code, `:=` defeats Numba's type inference. `x + 0` widens a field to 64 bits, and
`x * 0` is a zero that is no literal; both spare a function being compiled once more.
"""

import inspect
import os
from collections.abc import Callable
from functools import cache, partial
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from llvmlite import ir
from numba.core import cgutils, types
from numba.extending import intrinsic

from indexer.analysis import fields, keys
from indexer.base.arrays import Array
from indexer.base.hashing import hash_bytes
from indexer.store.embedded.server import data_folder

Function = TypeVar("Function", bound=Callable[..., Any])

Record = Any
"""One element of a structured array, whose fields compiled code reads as attributes."""

_HERE = Path(__file__).parent
_UNBOUNDED = 1 << 40
_njit = partial(numba.njit, no_cfunc_wrapper=True, error_model="numpy")


@cache
def source_digest(folder: Path = _HERE) -> int:
    paths = {*folder.glob("*.py"), *_HERE.glob("*.py"), Path(fields.__file__), Path(keys.__file__)}
    return hash_bytes(b"".join(path.read_bytes() for path in sorted(paths)))


def _cached(function: Function, *, nogil: bool) -> Function:
    folder = Path(inspect.getfile(function)).parent
    root = folder / "__pycache__" if os.access(folder, os.W_OK) else data_folder() / "compiled"
    config = numba.config
    former, config.CACHE_DIR = config.CACHE_DIR, str(root / f"{source_digest(folder):x}")
    try:
        return cast(Function, _njit(cache=True, nogil=nogil)(function))
    finally:
        config.CACHE_DIR = former


def kernel(function: Function) -> Function:
    """Compile a function that Python calls. It keeps the GIL, and so may use shared scratch."""
    return _cached(function, nogil=False)


def background_kernel(function: Function) -> Function:
    """Compile a function that Python calls, and that lets other threads run meanwhile."""
    return _cached(function, nogil=True)


def compiled(function: Function) -> Function:
    """Compile a function that only compiled code calls."""
    return cast(Function, _njit(no_cpython_wrapper=True)(function))


def inlined(function: Function) -> Function:
    """The same for an inner loop that makes no array, and so need not count references."""
    return cast(Function, _njit(no_cpython_wrapper=True, forceinline=True, _nrt=False)(function))


def _untyped(definition: Callable[..., Any]) -> Callable[..., Any]:
    return cast(Callable[..., Any], intrinsic(definition))


@_untyped
def _pointer(_context: Any, address: Any) -> Any:
    def generate(_context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        return builder.inttoptr(arguments[0], cgutils.voidptr_t)

    return types.voidptr(types.int64), generate


@_untyped
def prefetch(_context: Any, address: Any) -> Any:
    """Start loading the memory at an address."""

    def generate(_context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        number = ir.IntType(32)
        signature = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, number, number, number])
        function = cgutils.get_or_insert_function(builder.module, signature, "llvm.prefetch.p0")
        pointer = builder.inttoptr(arguments[0], cgutils.voidptr_t)
        builder.call(function, [pointer, number(0), number(3), number(1)])  # read, keep, data

    return types.void(types.int64), generate


@_untyped
def trailing_zeros(_context: Any, word: Any) -> Any:
    """Return the number of the lowest bit that is set."""

    def generate(_context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        return builder.cttz(arguments[0], cgutils.true_bit)

    return types.int64(types.int64), generate


@_untyped
def bit_count(_context: Any, word: Any) -> Any:
    def generate(_context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        return builder.ctpop(arguments[0])

    return types.int64(types.int64), generate


@inlined
def unsigned(index: int) -> int:
    """Let the compiler know that an index does not count from the end."""
    return index & 0xFFFFFFFF


@compiled
def array_at(address: int, dtype: Any) -> Array:
    """Return the memory at an address as an array. Nothing checks where it ends."""
    array: Array = numba.carray(_pointer(address), _UNBOUNDED, dtype)
    return array
