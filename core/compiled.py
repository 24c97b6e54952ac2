"""The one way in which a loop is compiled: by numba, on first use, and kept in the cache."""

import hashlib
import shutil
import threading
from collections.abc import Callable
from contextlib import suppress
from functools import cache, wraps
from pathlib import Path
from typing import Any, TypeVar, cast

from .folders import cache_folder

Kernel = TypeVar("Kernel", bound=Callable[..., Any])

_COMPILING = threading.Lock()


def compiled(signature: str) -> Callable[[Kernel], Kernel]:
    """Compile a function for one numba `signature` when it is first called. It releases the GIL.

    numba is not imported until then. Indexes are not checked, so the caller answers for them.
    One compiled function cannot call another.
    """

    def decorate(function: Kernel) -> Kernel:
        @cache
        def kernel() -> Callable[..., Any]:
            return _compile(function, signature)

        @wraps(function)
        def call(*arguments: Any) -> Any:
            with _COMPILING:
                ready = kernel()
            return ready(*arguments)

        return cast(Kernel, call)

    return decorate


def _compile(function: Callable[..., Any], signature: str) -> Callable[..., Any]:
    import numba

    options: dict[str, Any] = {"nogil": True, "error_model": "numpy"}
    folder = cache_folder() / "kernels" / function.__name__
    seal = folder / "seal"
    usual = numba.config.CACHE_DIR  # type: ignore[attr-defined]
    try:
        folder.mkdir(parents=True, exist_ok=True)
        # numba runs cached machine code unchecked, so a damaged file has to be noticed first.
        found = _digest(folder)
        if not seal.is_file() or seal.read_bytes() != found:
            shutil.rmtree(folder)
            folder.mkdir(exist_ok=True)
        numba.config.CACHE_DIR = str(folder)  # type: ignore[attr-defined]
        kernel = numba.njit(signature, cache=True, **options)(function)
        with suppress(OSError):
            if kernel.stats.cache_misses:
                seal.write_bytes(_digest(folder))
        return cast(Callable[..., Any], kernel)
    except (OSError, RuntimeError):
        # The cache cannot be written, which costs time and nothing else.
        return cast(Callable[..., Any], numba.njit(signature, **options)(function))
    finally:
        numba.config.CACHE_DIR = usual  # type: ignore[attr-defined]


def _digest(folder: Path) -> bytes:
    files = sorted(folder.rglob("*.nb[ic]"))
    return hashlib.sha256(b"".join(file.read_bytes() for file in files)).digest()
