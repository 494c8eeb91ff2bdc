import json
import pathlib
import subprocess
import sys

import lexassoc
import pytest

ROOT = pathlib.Path(__file__).parents[2]
DEMO = ROOT / "demo" / "corpus.txt"
SHARED = ROOT.parent / "shared" / "data"


def command(*arguments):
    """The JSON lines that the installed command prints."""
    line = [sys.executable, "-m", "lexassoc", *map(str, arguments), "--json"]
    out = subprocess.run(line, check=True, stdout=subprocess.PIPE, text=True).stdout
    return [json.loads(line) for line in out.splitlines()]


def files(folder):
    return {path.name: path.read_bytes() for path in pathlib.Path(folder).iterdir()}


@pytest.fixture(scope="session")
def model(tmp_path_factory):
    return lexassoc.build(DEMO, tmp_path_factory.mktemp("demo") / "model", min_count=2)


@pytest.fixture(scope="session", params=["demo", "real"])
def texts(request, model):
    """Tokenised paragraphs: the demo's, and some of Wikinews where the shared data is there."""
    if request.param == "demo":
        lines = DEMO.read_text().splitlines()
    elif not SHARED.is_dir():
        pytest.skip("../shared/data is not here")
    else:
        import pyarrow

        with pyarrow.input_stream(SHARED / "corpus" / "wikinews.txt.zst") as stream:
            lines = stream.read(250_000).decode(errors="ignore").splitlines()
        # Some texts must be longer than c_v's window.
        lines += [" ".join(lines[start : start + 8]) for start in range(0, 80, 8)]
    return [tokens for line in lines if (tokens := model.tokenise(line))]
