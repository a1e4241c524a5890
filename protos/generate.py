"""Writes the Python stubs for the contracts: `make protos`. With an argument, it writes under that folder instead."""

import sys
import sysconfig
from importlib.resources import files
from pathlib import Path

from grpc_tools import protoc

PROTOS = Path(__file__).resolve().parent
SCRIPTS = Path(sysconfig.get_path("scripts"))


def generate(out):
    plugins = [f"--plugin=protoc-gen-{name}={SCRIPTS / f'protoc-gen-{name}'}" for name in ("mypy", "mypy_grpc")]
    outputs = [f"--python_out={out}", f"--grpc_python_out={out}", f"--mypy_out=quiet:{out}"]
    includes = [f"-I{PROTOS}", f"-I{files('grpc_tools') / '_proto'}"]
    sources = sorted(map(str, PROTOS.rglob("*.proto")))
    return protoc.main(["protoc", *includes, *plugins, *outputs, f"--mypy_grpc_out=quiet,only_sync:{out}", *sources])


if __name__ == "__main__":
    sys.exit(generate(sys.argv[1] if len(sys.argv) > 1 else PROTOS.parent / "shared"))
