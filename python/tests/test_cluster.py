"""Builds on a real scheduler and worker processes, on loopback."""

import os
import pathlib
import random
import subprocess
import sys

import lexassoc
import pytest
from conftest import files
from distributed import Client, LocalCluster, WorkerPlugin


@pytest.fixture(scope="module")
def client():
    settings = {"host": "127.0.0.1", "dashboard_address": None, "memory_limit": "1GiB"}
    with (
        LocalCluster(n_workers=2, threads_per_worker=1, **settings) as cluster,
        Client(cluster) as client,
    ):
        yield client


@pytest.fixture
def corpus(tmp_path):
    chance = random.Random(1)
    (tmp_path / "corpus").mkdir()
    for number in range(7):
        words = (f"w{int(5000 ** chance.random())}" for _ in range(40_000))
        text = "".join(word + chance.choice(" " * 20 + "\n") for word in words)
        (tmp_path / "corpus" / f"{number}.txt").write_text(text)
    return tmp_path / "corpus"


@pytest.mark.parametrize("no_counts", [False, True])
def test_the_same_bytes_as_a_local_build(client, corpus, tmp_path, no_counts):
    lexassoc.build(corpus, tmp_path / "local", no_counts=no_counts)
    lexassoc.build(corpus, tmp_path / "dask", no_counts=no_counts, client=client)
    assert files(tmp_path / "dask") == files(tmp_path / "local")
    assert sorted(os.listdir(tmp_path)) == ["corpus", "dask", "local"]


def test_the_command(client, corpus, tmp_path):
    program = pathlib.Path(sys.executable).with_name("lexassoc-dask")
    arguments = [client.scheduler.address, corpus, "-o", tmp_path / "dask", "--min-count", "9"]
    subprocess.run([program, *arguments, "--memory", "64M"], check=True)
    lexassoc.build(corpus, tmp_path / "local", min_count=9)
    assert files(tmp_path / "dask") == files(tmp_path / "local")


@pytest.mark.parametrize("stage", ["tokenise", "count", "sum"])
def test_a_worker_killed_midway(client, corpus, tmp_path, stage):
    class Assassin(WorkerPlugin):
        """Kills one worker, once, when a task of the stage has started to write."""

        def setup(self, worker):
            import threading

            self.done = threading.Event()
            threading.Thread(target=self.watch, daemon=True).start()

        def watch(self):
            while not self.done.wait(0.0005):
                if any(tmp_path.glob(f".dask*/*/{stage}-0-*")):
                    try:
                        (tmp_path / "killed").mkdir()
                    except FileExistsError:
                        return
                    os.kill(os.getpid(), 9)

        def teardown(self, worker):
            self.done.set()

    client.wait_for_workers(2)
    client.register_plugin(Assassin(), name="assassin")
    lexassoc.build(corpus, tmp_path / "dask", client=client)
    client.wait_for_workers(2)
    client.unregister_worker_plugin("assassin")
    lexassoc.build(corpus, tmp_path / "local")
    assert (tmp_path / "killed").exists()
    assert files(tmp_path / "dask") == files(tmp_path / "local")


def test_a_bad_file_fails_the_job_with_its_name(client, corpus, tmp_path):
    (corpus / "bad.txt").write_bytes(b"fine\nnot \xff fine\n")
    with pytest.raises(lexassoc.InputError, match=r"bad\.txt, line 2"):
        lexassoc.build(corpus, tmp_path / "dask", client=client)
    assert not (tmp_path / "dask").exists()


@pytest.mark.parametrize("changed", [False, True])
def test_a_second_attempt_skips_what_is_finished(client, corpus, tmp_path, capsys, changed):
    class Interrupted:
        def __getattr__(self, name):
            return getattr(client, name)

        def submit(self, task, board, stage, *rest, **options):
            if stage == "sum":
                raise KeyboardInterrupt
            return client.submit(task, board, stage, *rest, **options)

    with pytest.raises(KeyboardInterrupt):
        lexassoc.build(corpus, tmp_path / "dask", client=Interrupted())
    if changed:
        (corpus / "0.txt").write_text("other words\n")
    capsys.readouterr()
    lexassoc.build(corpus, tmp_path / "dask", client=client)
    assert ("Tasks to count: 0" in capsys.readouterr().err) != changed
    lexassoc.build(corpus, tmp_path / "local")
    assert files(tmp_path / "dask") == files(tmp_path / "local")
    assert sorted(os.listdir(tmp_path)) == ["corpus", "dask", "local"]


def test_an_index_answers_as_a_local_one(client, corpus, tmp_path):
    local = lexassoc.build(corpus, tmp_path / "local", index=True)
    spread = lexassoc.build(corpus, tmp_path / "dask", index=True, client=client)
    spread.verify()
    assert spread.concordance("w9 w1", None) == local.concordance("w9 w1", None)
    assert spread.collocates("w3*") == local.collocates("w3*")
    assert spread.trend("w2", by="file") == local.trend("w2", by="file")
