"""`make images`: runs the Dockerfile's steps for each image in skaffold.yaml, with no container engine.

A minimal Debian with its own Python stands in for the base image. Each result must count the demo video as the
image's user. It needs root and Debian's debootstrap, and 8 GB of disk.
"""

import json
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import dockerfile
import yaml
from dockerfile import ROOT

DEBIAN_RELEASE = "bookworm"
HOST_FILES = ("/etc/resolv.conf", "/etc/hosts", "/etc/pip.conf", "/etc/ssl/certs/ca-certificates.crt")  # to reach PyPI


def build_arguments():
    config = yaml.safe_load((ROOT / "skaffold.yaml").read_text())
    builds = [each["build"] for each in (config, *config["profiles"]) if "build" in each]
    return {each["image"]: each["docker"].get("buildArgs", {}) for build in builds for each in build["artifacts"]}


def inside(root, variables, folder, *command, **options):
    mounts = ["--bind", root, "/", "--dev", "/dev", "--chmod", "1777", "/dev/shm", "--proc", "/proc", "--chdir", folder]
    mounts += [word for path in HOST_FILES for word in ("--ro-bind-try", path, path)]
    return subprocess.run([shutil.which("bwrap"), *mounts, *command], env=variables, check=True, **options)


def build(root, arguments):
    variables = {name: value for name, value in os.environ.items() if name.startswith("PIP_")}
    variables["PATH"], folder = dockerfile.BASE_PATH, "/"
    for word, rest in dockerfile.instructions():
        if word in ("ARG", "ENV"):
            variables |= dockerfile.assignments(rest, variables) | arguments
        elif word == "WORKDIR":
            folder = rest
            Path(f"{root}{folder}").mkdir(parents=True, exist_ok=True)
        elif word == "COPY":
            *sources, target = rest.split()
            for source in (ROOT / name for name in sources):
                if source.is_dir():
                    ignored = shutil.ignore_patterns("__pycache__")
                    shutil.copytree(source, f"{root}{folder}/{target}", ignore=ignored, dirs_exist_ok=True)
                else:
                    shutil.copy(source, f"{root}{folder}/{target}")
        elif word == "RUN":
            inside(root, variables | {"PIP_QUIET": "2"}, folder, "sh", "-c", rest)
        else:
            assert word in ("FROM", "USER", "ENTRYPOINT", "CMD"), f"{word} is not understood here."


def check(root, has_cuda):
    user, group = dockerfile.last("USER").split(":")

    def as_user(*command):
        command = ["setpriv", f"--reuid={user}", f"--regid={group}", "--clear-groups", *command]
        ran = inside(root, dockerfile.variables(), dockerfile.last("WORKDIR"), *command, stdout=subprocess.PIPE)
        return ran.stdout

    as_user(*dockerfile.entrypoint(), "demo")
    video = next(Path(f"{root}{dockerfile.last('WORKDIR')}").rglob("demo.mp4")).relative_to(root)
    summary = json.loads(as_user(*dockerfile.entrypoint(), "count", f"/{video}", "--json"))
    assert summary["up"] > 0 and not summary["failed"], summary
    as_user("python", "-c", "import asyncua, pymodbus")
    assert any(root.glob("opt/fishway/lib/*/site-packages/nvidia/**/libcudnn.so*")) == has_cuda
    return summary


def main():
    if os.geteuid() or not shutil.which("debootstrap"):
        sys.exit("This needs root and debootstrap. Run `apt-get install debootstrap`, then this again, as root.")
    assert dockerfile.last("FROM").endswith(DEBIAN_RELEASE)
    with tempfile.TemporaryDirectory() as scratch:
        base, root = Path(scratch, "base"), Path(scratch, "image")
        bootstrap = ["debootstrap", "--variant=minbase", "--include=python3-venv,ca-certificates", DEBIAN_RELEASE, base]
        subprocess.run(bootstrap, stdout=subprocess.DEVNULL, check=True)
        for image, arguments in build_arguments().items():
            subprocess.run(["cp", "-a", base, root], check=True)
            build(root, arguments)
            summary = check(root, "gpu" in arguments.get("EXTRAS", ""))
            size_gb = sum(path.lstat().st_size for path in (root / "opt").rglob("*")) / 1e9
            print(f"{image}: {size_gb:.1f} GB installed; {summary['up']} up, {summary['down']} down")
            shutil.rmtree(root)


if __name__ == "__main__":
    main()
