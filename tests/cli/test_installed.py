"""fishway installed elsewhere, as users get it."""

import os
import subprocess
import sys
import sysconfig
import venv
import zipfile
from pathlib import Path

import pytest

from footage import ROOT
from suite import environment

PIP = [sys.executable, "-m", "pip", "--quiet", "--disable-pip-version-check"]


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheel")
    subprocess.run([*PIP, "wheel", "--no-deps", "--wheel-dir", folder, ROOT], check=True)
    return next(folder.glob("*.whl"))


def test_the_wheel_holds_both_models_in_under_15_mb(wheel):
    models = [member for member in zipfile.ZipFile(wheel).infolist() if member.filename.endswith(".onnx")]

    assert {Path(model.filename).name for model in models} == {"detector.onnx", "detector-int8.onnx", "embedder.onnx"}
    assert sum(model.file_size for model in models) < 15e6


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_the_demo_counts_rightly_outside_the_checkout(wheel, tmp_path, source):
    venv.create(tmp_path / "env", symlinks=os.name != "nt")
    places = sysconfig.get_paths("venv", {"base": str(tmp_path / "env"), "platbase": str(tmp_path / "env")})
    # The dependencies are borrowed. The checkout is not, since .pth files in a borrowed folder are not read.
    Path(places["purelib"], "borrowed.pth").write_text(sysconfig.get_path("purelib"))
    requirement = wheel if source == "wheel" else f"git+{ROOT.as_uri()}"
    install = ["--python", tmp_path / "env", "install", "--no-deps", "--ignore-installed", requirement]
    subprocess.run([*PIP, *install], check=True)

    ran = subprocess.run([Path(places["scripts"], "fishway"), "demo"], cwd=tmp_path, capture_output=True, text=True)

    assert ran.returncode == 0, ran.stderr
    assert "The count is right: the clip holds 4 up and 1 down." in ran.stdout
    assert (tmp_path / "fishway-demo/annotated.mp4").stat().st_size > 50_000


def test_counting_loads_no_library_that_it_does_not_need_and_no_telemetry(clip, tmp_path):
    command = [sys.executable, "-X", "importtime", "-m", "fishway.cli", "count", clip]

    home = {"HOME": tmp_path / "home", "XDG_CACHE_HOME": tmp_path / "home/cache"}
    env = {name: value for name, value in environment(**home).items() if name != "ORT_DISABLE_TELEMETRY"}

    ran = subprocess.run(command, cwd=tmp_path, env=env, capture_output=True, text=True, check=True)

    loaded = {line.rpartition("|")[2].strip() for line in ran.stderr.splitlines()}
    assert "onnxruntime" in loaded
    assert not loaded & {"torch", "matplotlib", "openpyxl", "grpc", "alembic", "fastapi"}
    assert not list(tmp_path.rglob(".onnxruntime"))
