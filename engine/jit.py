"""How every numba kernel is compiled: serial, without the GIL, and cached in the user's cache folder.

The cache tracks only a kernel's own file, so kernels that call each other share a module.
Never use `parallel=True`: it aborts the process when two threads call it.
"""

import logging
from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
from numba.core.caching import FunctionCache
from numba.core.runtime import rtsys

from engine.paths import cache_folder
from engine.threads import give_way

Function = TypeVar("Function", bound=Callable[..., Any])

# Enough freedom to vectorise sums, while infinities and NaN keep their meaning.
_FAST_MATH = {"reassoc", "contract", "nsz", "arcp"}


class _QuickCache(FunctionCache):  # type: ignore[misc]
    """Loads machine code without first importing the rest of the compiler, which takes a second."""

    def load_overload(self, signature: Any, context: Any) -> Any:
        give_way()
        rtsys.initialize(context)
        with self._guard_against_spurious_io_errors():
            if (compiled := self._load_overload(signature, context)) is not None:
                return compiled
        logging.getLogger(__name__).info("compiling for this computer, once; this can take a minute")
        return None


def _compile(function: Function, *, entry: bool, **options: object) -> Function:
    """Only an `entry` can be called from Python. That takes a wrapper, which is slow to compile."""
    numba.config.CACHE_DIR = numba.config.CACHE_DIR or str(cache_folder() / "kernels")
    wrappers = {"no_cfunc_wrapper": True, "no_cpython_wrapper": not entry}
    compiled = numba.njit(nogil=True, fastmath=_FAST_MATH, error_model="numpy", **wrappers, **options)(
        function
    )
    if entry:
        compiled._cache = _QuickCache(function)
    return cast(Function, compiled)


def kernel(function: Function) -> Function:
    """Compile `function` on its first call."""
    return _compile(function, entry=True)


def lean_kernel(function: Function) -> Function:
    """A kernel that allocates nothing, and so need not count references to its arrays in inner loops."""
    return _compile(function, entry=True, _nrt=False)


def inner_kernel(function: Function) -> Function:
    """A kernel that only other kernels call."""
    return _compile(function, entry=False)


def lean_inline(function: Function) -> Function:
    """Compile a helper into the lean kernels that call it."""
    return _compile(function, entry=False, forceinline=True, _nrt=False)


def inline(function: Function) -> Function:
    """Compile a helper into the kernels that call it."""
    return _compile(function, entry=False, forceinline=True)
