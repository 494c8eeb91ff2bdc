"""The other programs that count pairs."""

import os
import shlex
import sys
from pathlib import Path

from timing import Command, install

from inputs import Bench

SHARED = Path("../shared")
# The packages that each peer needs.
PEERS = {
    "MKL": ["mkl", "sparse_dot_mkl"],
    "GraphBLAS": ["python-graphblas"],
    "SciPy": ["scipy"],
    "DuckDB": ["duckdb"],
}


def peer(bench: Bench, corpus: Path, name: str = "MKL") -> Command | None:
    output = bench.folder / "peer-output"
    if template := os.environ.get("PEER"):
        fill = {"{corpus}": corpus, "{output}": output}
        for name, path in fill.items():
            template = template.replace(name, shlex.quote(str(path)))
        return ["sh", "-c", template]
    if not SHARED.is_dir():
        return None
    install(*PEERS[name])
    return [sys.executable, SHARED / "tools/peers.py", name.lower(), corpus, output]
