"""Builds on Dask. Dask only schedules: each task is a stage of the Rust build."""

import argparse
import contextlib
import sys
from typing import Any

from . import _lexassoc
from ._arguments import Path
from .errors import LexassocError

MIN_MEMORY = 32 << 20


def build(
    client: Any, paths: list[Path], output: Path, options: _lexassoc.Options, progress: bool
) -> tuple[str, dict[str, Any]]:
    """Run a build's stages one after another on the client's workers, and return its outcome."""
    from distributed import as_completed

    job = _lexassoc.Cluster(paths, output, options, progress)
    budget = (options.memory, options.threads)
    with contextlib.closing(job):
        for stage in _lexassoc.STAGES:
            futures = [
                client.submit(run_task, job.board(), stage, task, *budget, pure=False)
                for task in job.pending(stage)
            ]
            if progress:
                print(f"Tasks to {stage}: {len(futures)}", file=sys.stderr)
            try:
                completed = as_completed(futures, loop=client.loop)
                for _ in futures:
                    job.copy_ready()
                    next(completed).result()
            finally:
                client.cancel(futures)
        return job.finish()


def run_task(board: Path, stage: str, task: int, memory: int | None, threads: int | None) -> None:
    """Run one task in one of a worker's threads, within that thread's share of its memory."""
    from distributed import get_worker

    worker: Any = get_worker()
    if memory is None and worker.memory_manager.memory_limit:
        # Dask pauses a worker at 80% of its limit, and Python itself needs some of that.
        memory = max(worker.memory_manager.memory_limit // 2 // worker.state.nthreads, MIN_MEMORY)
    _lexassoc.run_task(board, stage, task, memory, threads or 1)


def main() -> int:
    """The ``lexassoc-dask`` command."""
    parser = argparse.ArgumentParser(
        prog="lexassoc-dask",
        description="Build a model on a Dask cluster whose workers share this file system. "
        "It also takes the flags of `lexassoc build`; --memory and --threads are a task's.",
        epilog="Example: lexassoc-dask tcp://scheduler:8786 /shared/corpus -o /shared/model",
        allow_abbrev=False,
    )
    parser.add_argument("scheduler", help="the scheduler's address")
    parser.add_argument("inputs", nargs="+", metavar="INPUT", help="files and folders")
    parser.add_argument("-o", "--output", required=True, help="the model's folder")
    parser.add_argument("--memory", help="a task's budget [default: half its share of a worker's]")
    parser.add_argument("--threads", help="a task's threads [default: 1]")
    parser.add_argument("-q", "--quiet", action="store_true", help="print no progress")
    given, flags = parser.parse_known_args()
    flags += [f"--{name}={v}" for name in ("memory", "threads") if (v := getattr(given, name))]
    try:
        from distributed import Client

        options = _lexassoc.Options.from_flags(flags)
        with Client(given.scheduler) as client:
            summary, _ = build(client, given.inputs, given.output, options, not given.quiet)
    except ImportError:
        parser.exit(1, "error: Dask is not installed. Run: pip install 'lexassoc[dask]'\n")
    except KeyboardInterrupt:
        parser.exit(1, "error: interrupted. The same command goes on from the finished tasks\n")
    except (LexassocError, OSError) as error:
        parser.exit(1, f"error: {_lexassoc.as_flags(str(error))}\n")
    except (TypeError, ValueError) as error:
        parser.error(_lexassoc.as_flags(str(error)))
    if not given.quiet:
        print(_lexassoc.as_flags(summary), file=sys.stderr)
    return 0
