"""A wedge from its plan to its table and its sheet."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from pathlib import Path

import attrs

from dgsim.base.errors import DgsimError
from dgsim.base.files import check_writable
from dgsim.base.wording import counted
from dgsim.cli.progress import progress_line
from dgsim.cli.terminal import tell
from dgsim.cli.wedges import cluster
from dgsim.cli.wedges.job import Job, Outcome
from dgsim.cli.wedges.progress import Tally
from dgsim.cli.wedges.table import Result
from dgsim.cli.wedges.variants import Variant


@attrs.frozen
class Farm:
    scheduler: str | None  # with none, a local cluster
    workers: int | None
    threads: int | None


def job_of(variant: Variant, template: Job) -> Job:
    """The template's folder is the wedge's."""
    assignments = [*template.shot.assignments, *variant.assignments]
    shot = attrs.evolve(template.shot, source=variant.source, assignments=assignments)
    return attrs.evolve(template, shot=shot, folder=template.folder / variant.name)


def run_variants(
    variants: Sequence[Variant], template: Job, faults: Mapping[Path, str], farm: Farm
) -> tuple[list[Result], bool]:
    """Also says whether Ctrl-C was pressed. `faults` says why the shots that cannot be opened fail."""
    jobs = {variant.name: job_of(variant, template) for variant in variants}
    outcomes = {it.name: Outcome("failed", faults[it.source]) for it in variants if it.source in faults}
    for fault in faults.values():
        tell(f"Left out: {fault}")
    is_stopped = False
    try:
        _run([job for name, job in jobs.items() if name not in outcomes], farm, outcomes)
    except KeyboardInterrupt:
        is_stopped = True
    return [
        Result(number, variant, jobs[variant.name], outcomes.get(variant.name, Outcome("stopped")))
        for number, variant in enumerate(variants, 1)
    ], is_stopped


def _run(jobs: Sequence[Job], farm: Farm, outcomes: dict[str, Outcome]) -> None:
    for job in jobs:
        _make_folder(job)
    threads, count = farm.threads, counted(len(jobs), "variant")
    if farm.scheduler:
        connection = cluster.remote_client(farm.scheduler)
    else:
        workers, threads = cluster.local_shares(len(jobs), farm.workers, threads)
        connection = cluster.local_client(workers)
        count += f" on {counted(workers, 'local worker')}"
    with connection as client, progress_line("Starting the workers") as show:
        tell(f"Running {count}.")
        tally = Tally(len(jobs), show)
        for job, outcome in cluster.run_jobs(client, jobs, threads, tally.advance):
            outcomes[job.folder.name] = outcome
            tally.end(job.folder.name, outcome)


def _make_folder(job: Job) -> None:
    folder = job.folder
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise DgsimError(f"{folder}: cannot make this folder ({error.strerror}); use another -o.") from None
    check_writable(job.log)
