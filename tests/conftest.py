import csv
import json
import os
import sys
from dataclasses import dataclass
from pathlib import Path

import pytest

from fishway.cli.main import main
from fishway.results.ledger.service import Ledger
from footage import encode, two_up_one_down
from servers import Postgres
from suite import Suite

os.environ.setdefault("OMP_NUM_THREADS", "1")  # the tests share the cores already, and torch's threads would fight


@dataclass
class Ran:
    status: int
    out: str
    err: str
    passages_file: Path | None = None

    @property
    def summary(self):
        return json.loads(self.out)

    @property
    def totals(self):
        return self.summary["up"], self.summary["down"]

    @property
    def rows(self):
        with self.passages_file.open(encoding="utf-8-sig", newline="") as file:
            return list(csv.DictReader(file))

    @property
    def offsets_s(self):
        return [float(row["offset_s"]) for row in self.rows]


@pytest.fixture
def fishway(tmp_path, monkeypatch, capfd):
    """Runs the command as a user would, in a folder of its own."""
    monkeypatch.chdir(tmp_path)
    for name in [name for name in os.environ if name.startswith("FISHWAY_")]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("FISHWAY_DEBUG", "1")  # a fault fails the test with its traceback

    def run(*arguments):
        capfd.readouterr()
        monkeypatch.setattr(sys, "argv", ["fishway", *map(str, arguments)])
        with pytest.raises(SystemExit) as stop:
            main()
        return Ran(stop.value.code or 0, *capfd.readouterr())

    return run


@pytest.fixture
def count(fishway, tmp_path):
    """`fishway count --json --passages`, with one worker unless the test says otherwise."""
    files = (tmp_path / f"passages-{number}.csv" for number in range(100))

    def run(*arguments):
        file = next(files)
        ran = fishway("count", "--workers", 1, "--json", "--passages", file, *arguments)
        ran.passages_file = file
        return ran

    return run


@pytest.fixture(scope="session")
def clip(tmp_path_factory):
    """Nine seconds: up at 2 s, down at 4.5 s and up at 7 s. Tests must not change it."""
    return encode(tmp_path_factory.mktemp("weir") / "clip.mp4", two_up_one_down().pictures())


@pytest.fixture(scope="session")
def postgres(tmp_path_factory):
    """Shared, so a test that stops it needs one of its own."""
    with Postgres(tmp_path_factory.mktemp("postgres")) as server:
        yield server


@pytest.fixture(params=["SQLite", "PostgreSQL"])
def ledger(request, tmp_path):
    url = request.getfixturevalue("postgres").new_database() if request.param == "PostgreSQL" else None
    opened = Ledger(tmp_path / "data", url)
    yield opened
    opened.database.close()


@pytest.fixture
def suite(tmp_path):
    with Suite(tmp_path / "suite") as processes:
        yield processes
