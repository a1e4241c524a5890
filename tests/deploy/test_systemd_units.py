"""The units for a plant with one computer. No systemd runs them here, so their commands are started directly."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from control_plane import K8S
from dockerfile import ROOT

from servers import HOST, Process, free_port, program, wait_until


@pytest.fixture
def units(tmp_path):
    """Installed as docs/operating.md says, under a root of their own."""
    for folder in ("opt/fishway/bin", "etc/fishway", "var/lib/fishway", "var/backups/fishway", "units"):
        (tmp_path / folder).mkdir(parents=True)
    (tmp_path / "opt/fishway/bin/fishway").symlink_to(Path(sys.executable).with_name("fishway"))
    shutil.copy(K8S / "base/backup/nightly-backup.sh", tmp_path / "opt/fishway/bin")
    for unit in (ROOT / "deploy/systemd").iterdir():
        text = re.sub(r"/(opt|etc|var/\w+)/fishway", lambda path: f"{tmp_path}{path[0]}", unit.read_text())
        (tmp_path / "units" / unit.name).write_text(text)
    return tmp_path / "units"


def process(unit, **variables):
    keys = dict(line.split("=", 1) for line in unit.read_text().splitlines() if re.match(r"\w+=", line))
    env = {"PATH": os.defpath} | dict(word.split("=") for word in keys["Environment"].split()) | variables
    return Process(keys["ExecStart"].split(), unit.with_suffix(".log"), env, keys["WorkingDirectory"])


def test_systemd_finds_nothing_wrong_in_the_units(units):
    ran = subprocess.run([program("systemd-analyze"), "verify", *units.iterdir()], capture_output=True, text=True)

    assert ran.returncode == 0 and "fishway" not in ran.stderr, ran.stderr


def test_the_service_serves_and_the_backup_keeps_the_latest_fourteen(units, tmp_path, clip):
    camera = f"{{loop: '{clip}', upstream: left}}"
    (tmp_path / "etc/fishway/sites.yaml").write_text(f"sites: {{weir: {{cameras: {{window: {camera}}}}}}}")
    backups = tmp_path / "var/backups/fishway"
    earlier = [backups / f"ledger-202001{day:02}T000000Z" for day in range(1, 15)]
    for folder in earlier:
        folder.mkdir()
        (folder / "ledger.sqlite").touch()
    ports = {name: f"{HOST}:{free_port()}" for name in ("FISHWAY_LISTEN", "FISHWAY_METRICS", "FISHWAY_PAGE__LISTEN")}
    backup = process(units / "fishway-backup.service")

    assert backup.start().wait(120) != 0  # there is no ledger yet
    assert sorted(backups.iterdir()) == earlier

    with process(units / "fishway.service", **ports) as service:
        wait_until(lambda: '"Serving"' in service.log or not service.running, 120, "the service")
        assert backup.start().wait(120) == 0, backup.log
        assert service.terminate(120) == 0, service.log
    *kept, latest = sorted(backups.iterdir())
    assert kept == earlier[1:]
    assert (latest / "ledger.sqlite").stat().st_size > 0
