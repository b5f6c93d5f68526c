"""A pytest plug-in that has the CPU run the code that is written for a GPU, one thread after another.

That covers the GPU's side of the native maths, the shapes of its launches and its copies. It shows no race,
and nothing of CUDA itself.
"""

import warp as wp

from dgsim.gpu import device

_CUDA = {
    "#ifdef __CUDA_ARCH__": "#if 1",
    "#ifndef __CUDA_ARCH__": "#if 0",
    "!defined(__CUDA_ARCH__)": "0",
    "atomicAdd(": "__sync_fetch_and_add(",
    "__ffs(": "__builtin_ffs(",
    "__popc(": "__builtin_popcount(",
    "__syncthreads();": "",
}
_NOT_FOR_A_CPU = "globaltimer", "ldmxcsr"  # the GPU's clock, and what keeps the CPU quick
_FEW_THREADS = 777  # so that each has several turns even in a small scene
_func_native = wp.func_native


def _as_for_cuda(snippet, *arguments, **options):
    if not any(word in snippet for word in _NOT_FOR_A_CPU):
        for old, new in _CUDA.items():
            snippet = snippet.replace(old, new)
    return _func_native(snippet, *arguments, **options)


def pytest_configure():
    wp.func_native, device.is_gpu = _as_for_cuda, lambda _: True
    from dgsim.gpu.launch import program, vector

    assert program.is_gpu is device.is_gpu and "#if 1" in vector.unit_size.native_snippet, "loaded too late"
    launches = program.gpu_launches

    def with_no_waiting(sizes, colours):
        """Threads that run in turn cannot wait for each other between colours."""
        return [(a, b, threads if b == a + 1 else 1) for a, b, threads in launches(sizes, colours)]

    program.gpu_launches, program._MOST_GPU_THREADS = with_no_waiting, _FEW_THREADS
