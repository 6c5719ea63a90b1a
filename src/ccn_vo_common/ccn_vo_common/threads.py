"""One cap on the threads of every library, so that they do not fight over the cores."""

import os
import sys
from dataclasses import dataclass

from ccn_vo_common.settings import Settings, setting


@dataclass(frozen=True)
class ThreadSettings(Settings):
    threads: int = setting(1, "Threads that OpenCV, torch and BLAS may use for one call.", bounds=(1, 256))


def limit_threads(threads: int = 1) -> None:
    """Cap the libraries that are loaded and those still to come. Our numba kernels start no threads."""
    os.environ.update(dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), str(threads)))
    os.environ.update(OMP_WAIT_POLICY="PASSIVE", OPENBLAS_THREAD_TIMEOUT="4")  # Idle workers sleep, not spin.

    # Imported only now, because libraries read the environment as they load.
    import cv2
    from threadpoolctl import threadpool_limits

    cv2.setNumThreads(threads)
    threadpool_limits(threads)
    if "torch" in sys.modules:
        sys.modules["torch"].set_num_threads(threads)
