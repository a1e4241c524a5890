"""Sets up .venv and runs the demo or the checks, on any system: `python tasks.py demo` or `python tasks.py test`."""

import argparse
import os
import shutil
import subprocess
import sys
import tempfile
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
HOME = ROOT / ".venv"
SCRIPTS = HOME / ("Scripts" if os.name == "nt" else "bin")
LEAST_PYTHON = (3, 11)
PROGRAMS_HOME = ROOT / ".programs"
PROGRAMS = {  # what the tests start: the conda-forge package, then its programs
    "bubblewrap": ["bwrap"],
    "buf": ["buf"],
    "etcd": ["etcd"],
    "grpcurl": ["grpcurl"],
    "kubernetes-client": ["kubectl"],
    "kubernetes-server": ["kube-apiserver", "kube-controller-manager", "kube-scheduler"],
    "kustomize": ["kustomize"],
    "mediamtx": ["mediamtx"],
    "postgresql": ["initdb", "postgres"],
    "prometheus": ["prometheus"],
    "redis-server": ["redis-server"],
}
DEBIAN_PROGRAMS = {  # the program, then its package
    "chromium": "chromium",
    "curl": "curl",
    "ip": "iproute2",
    "mbpoll": "mbpoll",
    "npm": "npm",
    "systemd-analyze": "systemd",
}
NPM_PACKAGES = {"node-opcua-client": "2.182"}
CHECKS = ["ruff check .", "ruff format --check .", "mypy", "lint-imports"]
TASKS = {  # what pip installs, whether PROGRAMS are needed, then what to run
    "demo": (".", False, ["fishway demo"]),
    "images": (".[dev]", True, ["python tests/deploy/image_steps.py"]),
    "programs": (None, True, []),
    "protos": (".[dev]", True, ["python protos/generate.py"]),
    "test": (".[dev,train,scada]", True, [*CHECKS, "pytest -n 4 --dist loadfile"]),  # many tests wait on real time
}
SEARCH_PATH = os.pathsep.join([str(PROGRAMS_HOME / "bin"), *os.get_exec_path()])


def call(*command, cwd=ROOT):
    if status := subprocess.run(command, cwd=cwd, env=os.environ | {"PATH": SEARCH_PATH}, check=False).returncode:
        sys.exit(status)


def run(program, *arguments):
    call(SCRIPTS / program, *arguments)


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
    is_in_place = stamp.exists() and stamp.read_text().startswith(f"{PROGRAMS_HOME}\n")
    if not is_in_place:
        shutil.rmtree(PROGRAMS_HOME, ignore_errors=True)
    verb = "install" if is_in_place else "create"
    call(installer, verb, "-y", "-q", "-p", PROGRAMS_HOME, "--override-channels", "-c", "conda-forge", *PROGRAMS)
    stamp.write_bytes(recipe)


def install_debian_programs():
    """What conda-forge lacks."""
    missing = [name for name in (*DEBIAN_PROGRAMS, "promtool") if not shutil.which(name, path=SEARCH_PATH)]
    if not missing:
        return
    packages = [DEBIAN_PROGRAMS[name] for name in missing if name in DEBIAN_PROGRAMS]
    if not shutil.which("apt-get"):
        sys.exit(f"The tests need programs that are not on PATH: {', '.join(missing)}. Install them.")
    if os.geteuid() == 0:
        call("apt-get", "update", "-qq")
        call("apt-get", "install", "-y", "-qq", "--no-install-recommends", *packages)
    elif packages:
        sys.exit(f"The tests need more programs. Run `sudo apt-get install {' '.join(packages)}`, then this again.")
    if "promtool" in missing:
        with tempfile.TemporaryDirectory() as folder:  # installing its package would also start a server
            call("apt-get", "download", "-qq", "prometheus", cwd=folder)
            call("dpkg-deb", "--extract", *Path(folder).glob("*.deb"), folder)
            (PROGRAMS_HOME / "bin").mkdir(parents=True, exist_ok=True)
            shutil.copy(Path(folder, "usr/bin/promtool"), PROGRAMS_HOME / "bin")


def install_npm_packages():
    for name, version in NPM_PACKAGES.items():
        if not (PROGRAMS_HOME / "lib/node_modules" / name).is_dir():
            call("npm", "install", "--silent", "--global", "--prefix", PROGRAMS_HOME, f"{name}@{version}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("task", choices=TASKS)
    requirement, needs_programs, commands = TASKS[parser.parse_args().task]
    if sys.version_info < LEAST_PYTHON:
        sys.exit("fishway needs Python 3.11 or later. Install it from python.org, and run this again with it.")
    if needs_programs:
        install_programs()
        install_debian_programs()
        install_npm_packages()
    if requirement:
        install(requirement)
    for command in commands:
        run(*command.split())
