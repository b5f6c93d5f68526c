"""A wedge on a Slurm farm. The arguments are those of `dgsim wedge`:

    python examples/wedge_on_slurm.py shot.dgs --vary nClothShape1.friction=0.1..0.9:5 -o wedge

Copy this file, and change the queue, the sizes and the time to your farm's.
"""

import sys
from typing import Any

from dask_jobqueue import SLURMCluster

from dgsim.cli import main

THREADS = 8
MOST_JOBS = 20


def farm(**scheduler_options: Any) -> SLURMCluster:
    return SLURMCluster(
        queue="render",
        cores=1,  # to Dask, this is how many variants a job runs at once
        job_cpu=THREADS,
        memory="16GB",
        walltime="04:00:00",
        job_script_prologue=[f"export DGSIM_THREADS={THREADS}"],
        # For a GPU to each job: job_extra_directives=["--gres=gpu:1"],
        worker_extra_args=["--no-dashboard", "--dashboard-address", "127.0.0.1:0"],
        scheduler_options={"dashboard": False, "dashboard_address": "127.0.0.1:0", **scheduler_options},
    )


if __name__ == "__main__":
    with farm() as cluster:
        # Jobs are submitted while variants wait, and in place of any that reach their time limit.
        cluster.adapt(maximum_jobs=MOST_JOBS, target_duration="100ms")
        sys.exit(main(["wedge", *sys.argv[1:], "--scheduler", cluster.scheduler_address]))
