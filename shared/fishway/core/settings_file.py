"""Reading the YAML file of settings. Its text is never quoted in an error, since it may hold passwords."""

import re
from pathlib import Path
from typing import Any

import yaml

from fishway.core.errors import UsageError
from fishway.core.file_kinds import typed_path

LARGEST_FILE_BYTES = 1_000_000
DEEPEST_NESTING = 10
MOST_VALUES = 200_000  # aliases could otherwise make a small file huge
NAMED_SECTIONS = ("sites", "cameras")  # their keys are the user's own names
PATH_KEY = re.compile(r"start_times|detector|species|data|certs|loop|\w+_(file|folder)")


def read_settings_file(path: Path) -> dict[str, Any]:
    """Every value stays text for its setting to read, so a camera named 01 or `no` keeps its name."""
    try:
        if path.stat().st_size > LARGEST_FILE_BYTES:
            raise UsageError(f"{path} is over 1 MB, which no settings file is. Give the YAML file to --config.")
        root = yaml.compose(path.read_bytes(), yaml.BaseLoader)
    except OSError as error:
        raise UsageError(f"The settings file {path} cannot be read: {error.strerror}. Check the path.") from None
    except yaml.MarkedYAMLError as error:
        line = f"line {error.problem_mark.line + 1}" if error.problem_mark else "a line"
        raise UsageError(
            f"{path} is not valid YAML at {line}. Indent with spaces, put a space after each colon, "
            "and put quotes around a value that starts with a symbol."
        ) from None
    except (yaml.YAMLError, RecursionError):
        raise UsageError(f"{path} is not valid YAML. Correct it and save it as UTF-8.") from None
    if root is not None and not isinstance(root, yaml.MappingNode):
        raise UsageError(f"{path} holds no settings. Write one a line, with a space after the colon: `upstream: left`.")
    return _Reader(path).mapping(root, ()) if root else {}


class _Reader:
    def __init__(self, path: Path) -> None:
        self._path, self._values = path, 0

    def mapping(self, node: yaml.MappingNode, place: tuple[str, ...]) -> dict[str, Any]:
        are_names = len(place) % 2 == 1 and place[-1] in NAMED_SECTIONS
        settings: dict[str, Any] = {}
        inherited, seen = dict[str, Any](), set[str]()
        for key_node, value_node in node.value:
            key = str(key_node.value) if are_names else str(key_node.value).lower().replace("-", "_")
            where, value = ".".join([*place, key]), self._value(value_node, (*place, key))
            if key == "<<" and isinstance(value, dict):  # YAML's way to share keys between cameras
                inherited |= value
                continue
            if key.casefold() in seen:
                raise UsageError(f"{self._path}: {where} is given twice. Rename or remove one.")
            seen.add(key.casefold())
            if key == "upstream" and value == "":  # the default would reverse half of all sites' counts
                raise UsageError(f"{self._path}: {where} has no value. Give left, right, up or down.")
            if value in ("", "null"):
                settings |= {key: {}} if are_names else {}
            elif PATH_KEY.fullmatch(key) and isinstance(value, str) and place != ("services",):
                settings[key] = self._path.parent / typed_path(value)
            else:
                settings[key] = value
        return inherited | settings

    def _value(self, node: yaml.Node, place: tuple[str, ...]) -> Any:
        self._values += 1
        if len(place) > DEEPEST_NESTING or self._values > MOST_VALUES:
            raise UsageError(f"{self._path}: {place[0]} is nested or repeated more than any setting is. Simplify it.")
        if isinstance(node, yaml.MappingNode):
            return self.mapping(node, place)
        if isinstance(node, yaml.SequenceNode):
            return [self._value(item, (*place, str(index))) for index, item in enumerate(node.value)]
        return node.value
