"""The peers' own Python environment, .venv-peers. Ultralytics and YOLOv5 are AGPL, so they stay out of fishway's.

Run this with a Python that has fishway's `train` extra, whose torch the peers borrow:

    python benchmarks/peers/environment.py                                  make the environment
    python benchmarks/peers/environment.py export_for_timing.py FOLDER      and run a script of this folder in it
"""

import os
import subprocess
import sys
import sysconfig
import venv
from pathlib import Path

HERE = Path(__file__).resolve().parent
HOME = HERE.parents[1] / ".venv-peers"
PYTHON = HOME / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
PEERS = ["ultralytics==8.4.190", "yolov5==7.0.14"]  # without their dependencies, which include a second OpenCV
NEEDED = ["onnxslim", "pandas", "psutil", "requests", "seaborn", "setuptools<81"]  # YOLOv5 imports pkg_resources
OFFLINE = {
    "YOLO_OFFLINE": "1",  # which also turns its analytics off
    "YOLO_AUTOINSTALL": "0",
    "YOLOv5_AUTOINSTALL": "false",
    "YOLO_CONFIG_DIR": str(HOME),
    "YOLOV5_CONFIG_DIR": str(HOME),
    "HF_HUB_OFFLINE": "1",
}


def make():
    borrowed = sysconfig.get_path("purelib")
    stamp, recipe = HOME / "recipe.txt", "\n".join([borrowed, *PEERS, *NEEDED])
    if stamp.exists() and stamp.read_text(encoding="utf-8") == recipe:
        return
    venv.create(HOME, clear=True, with_pip=True, symlinks=os.name != "nt")
    packages = Path(sysconfig.get_path("purelib", "venv", {"base": str(HOME)}))
    (packages / "borrowed.pth").write_text(borrowed, encoding="utf-8")
    install = [PYTHON, "-m", "pip", "install", "--quiet", "--no-compile", "--disable-pip-version-check"]
    subprocess.run([*install, *NEEDED], check=True)
    subprocess.run([*install, "--no-deps", *PEERS], check=True)
    stamp.write_text(recipe, encoding="utf-8")


def run(script, *arguments):
    make()
    subprocess.run([PYTHON, HERE / script, *arguments], env=os.environ | OFFLINE, check=True)


if __name__ == "__main__":
    run(*sys.argv[1:]) if sys.argv[1:] else make()
