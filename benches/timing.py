"""Times whole processes and Python calls, and prints rows of a Markdown table."""

import functools
import multiprocessing
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from dataclasses import astuple, dataclass
from pathlib import Path

Command = Sequence[object]
REPEAT_SECONDS = 3


@dataclass(frozen=True)
class Cost:
    seconds: float
    peak_bytes: int = 0
    cpu_seconds: float = 0

    def __str__(self) -> str:
        return f"{duration(self.seconds)}, {self.peak_bytes / 1e6:,.0f} MB"


def duration(seconds: float) -> str:
    return f"{seconds:.2f} s" if seconds >= 0.5 else f"{seconds * 1e3:.3g} ms"


def row(*cells: object) -> None:
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def table(*header: str) -> None:
    print()
    row(*header)
    row(*["---"] * len(header))


def apart(work: Callable[..., object]) -> Callable[..., None]:
    """Runs `work` in a process of its own, because a child's peak memory counts its parent's."""

    @functools.wraps(work)
    def run(*arguments: object) -> None:
        child = multiprocessing.get_context("fork").Process(target=work, args=arguments)
        child.start()
        child.join()
        if child.exitcode:
            sys.exit(f"{work.__name__} failed")

    return run


def remove(path: Path) -> None:
    """Outside the timing, since freeing an earlier run's output can take seconds."""
    shutil.rmtree(path) if path.is_dir() else path.unlink(missing_ok=True)
    os.sync()


def once(command: Command, output: Path | None = None) -> Cost:
    """Runs a command that may write `output`. What it prints is thrown away."""
    if output:
        remove(output)
    with tempfile.TemporaryFile() as errors:
        start = time.perf_counter()
        child = subprocess.Popen(list(map(str, command)), stdout=subprocess.DEVNULL, stderr=errors)
        _, status, usage = os.wait4(child.pid, 0)
        seconds = time.perf_counter() - start
        child.returncode = os.waitstatus_to_exitcode(status)
        if child.returncode:
            errors.seek(0)
            raise SystemExit(f"{command} failed: {errors.read().decode()}")
    peak = usage.ru_maxrss * (1 if os.uname().sysname == "Darwin" else 1024)
    return Cost(seconds, peak, usage.ru_utime + usage.ru_stime)


def median(costs: Sequence[Cost]) -> Cost:
    seconds, peaks, cpu_seconds = zip(*map(astuple, costs), strict=True)
    return Cost(statistics.median(seconds), max(peaks), statistics.median(cpu_seconds))


def process(command: Command, output: Path | None = None, runs: int = 3) -> Cost:
    """The median of `runs`, or of as many as start within a few seconds."""
    costs = [once(command, output)]
    while len(costs) < runs and sum(cost.seconds for cost in costs) < REPEAT_SECONDS:
        costs.append(once(command, output))
    return median(costs)


def call(work: Callable[[], object], runs: int = 3) -> float:
    def timed() -> float:
        start = time.perf_counter()
        work()
        return time.perf_counter() - start

    return statistics.median(timed() for _ in range(runs))


def in_turns(timers: Sequence[Callable[[], Cost]], rounds: int) -> list[Cost]:
    """The median of each timer. They take turns, so that all meet the same noise."""
    results = [[timer() for timer in timers] for _ in range(rounds)]
    return [median(costs) for costs in zip(*results, strict=True)]


def timer(command: Command, output: Path | None = None) -> Callable[[], Cost]:
    return lambda: once(command, output)


def install(*packages: str) -> None:
    subprocess.run([sys.executable, "-m", "pip", "install", "-q", *packages], check=True)
