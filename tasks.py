"""Sets up .venv and runs the demo or the checks, on any system: `python tasks.py demo` or `python tasks.py test`."""

import argparse
import os
import shutil
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
HOME = ROOT / ".venv"
SCRIPTS = HOME / ("Scripts" if os.name == "nt" else "bin")
LEAST_PYTHON = (3, 11)
PROGRAMS_HOME = ROOT / ".programs"
PROGRAMS = {  # what the tests start: the conda-forge package, then its programs
    "buf": ["buf"],
    "grpcurl": ["grpcurl"],
    "mediamtx": ["mediamtx"],
    "postgresql": ["initdb", "postgres"],
    "redis-server": ["redis-server"],
}
TASKS = {  # what pip installs, whether PROGRAMS are needed, then what to run
    "demo": (".", False, ["fishway demo"]),
    "programs": (None, True, []),
    "protos": (".[dev]", True, ["python protos/generate.py"]),
    "test": (".[dev,train]", True, ["ruff check .", "ruff format --check .", "mypy", "lint-imports", "pytest"]),
}


def run(program, *arguments):
    env = os.environ | {"PATH": os.pathsep.join([str(PROGRAMS_HOME / "bin"), *os.get_exec_path()])}
    if status := subprocess.run([SCRIPTS / program, *arguments], cwd=ROOT, env=env, check=False).returncode:
        sys.exit(status)


def install(requirement):
    """Once for each requirement, and again when pyproject.toml changes."""
    stamp, recipe = HOME / f"installed{requirement.rstrip('.')}", (ROOT / "pyproject.toml").read_bytes()
    if stamp.exists() and stamp.read_bytes() == recipe:
        return
    if not any(SCRIPTS.glob("pip*")):
        venv.create(HOME, with_pip=True, symlinks=os.name != "nt")
    print(f"Installing fishway in {HOME}. The first time, this takes a few minutes.", flush=True)
    run("python", "-m", "pip", "install", "--quiet", "--disable-pip-version-check", "--editable", requirement)
    stamp.write_bytes(recipe)


def install_programs():
    """Once, and again when PROGRAMS changes or the checkout moves, since conda packages hold their own path."""
    stamp, recipe = PROGRAMS_HOME / "installed", "\n".join([str(PROGRAMS_HOME), *sorted(PROGRAMS)]).encode()
    if stamp.exists() and stamp.read_bytes() == recipe:
        return
    installer = shutil.which("micromamba") or shutil.which("mamba") or shutil.which("conda")
    if not installer:
        if missing := [package for package, names in PROGRAMS.items() if not all(map(shutil.which, names))]:
            sys.exit(
                f"The tests need programs that are not on PATH: {', '.join(missing)}. Install micromamba, mamba or "
                "conda and run this again, which fetches them from conda-forge. Or put them on PATH yourself."
            )
        return
    print(f"Installing {', '.join(PROGRAMS)} in {PROGRAMS_HOME}.", flush=True)
    shutil.rmtree(PROGRAMS_HOME, ignore_errors=True)
    command = [installer, "create", "-y", "-q", "-p", PROGRAMS_HOME, "--override-channels", "-c", "conda-forge"]
    if status := subprocess.run([*command, *PROGRAMS], check=False).returncode:
        sys.exit(status)
    stamp.write_bytes(recipe)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("task", choices=TASKS)
    requirement, needs_programs, commands = TASKS[parser.parse_args().task]
    if sys.version_info < LEAST_PYTHON:
        sys.exit("fishway needs Python 3.11 or later. Install it from python.org, and run this again with it.")
    if needs_programs:
        install_programs()
    if requirement:
        install(requirement)
    for command in commands:
        run(*command.split())
