"""Loading torch and numba without the garbage collector looking on."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def loading() -> Iterator[None]:
    """What is made in here lives as long as the process, so the collector need never search it.

    Searching the libraries' objects slows their import and the exit, and would now and then stall a frame.
    """
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.enable()
