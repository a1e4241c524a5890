"""The Dockerfile's instructions, and the image's settings that follow from them."""

import json
import shlex
from pathlib import Path
from string import Template

ROOT = Path(__file__).resolve().parents[2]
BASE_PATH = "/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin"


def instructions():
    lines = (ROOT / "Dockerfile").read_text().replace("\\\n", " ").splitlines()
    return [tuple(line.split(maxsplit=1)) for line in lines if line.strip() and not line.startswith("#")]


def assignments(text, known):
    return dict(Template(word).substitute(known).split("=", 1) for word in shlex.split(text))


def variables():
    known = {"PATH": BASE_PATH}
    for word, rest in instructions():
        known |= assignments(rest, known) if word == "ENV" else {}
    return known


def last(word):
    return dict(instructions())[word]


def entrypoint():
    return json.loads(last("ENTRYPOINT"))
