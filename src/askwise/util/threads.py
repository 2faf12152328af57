"""Process-wide settings for the command line and for the workers of a comparison."""

import gc
import os

# The networks are so small that a second thread only spins. These are read when NumPy and JAX are imported.
ONE_THREAD = {
    "OPENBLAS_NUM_THREADS": "1",
    "PJRT_NPROC": "1",
    "JAX_CPU_ENABLE_ASYNC_DISPATCH": "0",
    "JAX_PLATFORMS": "cpu",
}


def keep_to_one_thread() -> None:
    for name, value in ONE_THREAD.items():
        os.environ.setdefault(name, value)
    gc.set_threshold(50_000)  # dialogues make many small objects and no cycles, so frequent collection finds nothing
