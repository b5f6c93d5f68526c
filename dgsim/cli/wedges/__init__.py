"""The parts of `dgsim wedge`.

`axes` and `variants` say what to run, and `checking` tries it on the scenes. `cluster` gives each `Job` to a
Dask worker, where `task` watches a process that runs `child`. `table` and `sheet` show the results.
"""
