"""The file of those who may sign in: JSON that maps each name to a salt and an scrypt hash."""

import hashlib
import json
import secrets
import unicodedata
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from filelock import FileLock
from pydantic import TypeAdapter, ValidationError

from fishway.core.errors import UsageError
from fishway.core.settings import Settings

FILE_NAME = "users.json"
LONGEST_NAME, SHORTEST_PASSWORD, LONGEST_PASSWORD = 100, 10, 1000
_CONTENTS = TypeAdapter(dict[str, str])


@dataclass(frozen=True, slots=True)
class Users:
    """It is read at each use, so a change needs no restart."""

    path: Path

    @classmethod
    def of(cls, settings: Settings) -> Self:
        return cls(settings.page.users_file or settings.data / FILE_NAME)

    def read(self) -> dict[str, str]:
        try:
            return _CONTENTS.validate_json(self.path.read_bytes())
        except FileNotFoundError:
            return {}
        except OSError as error:
            raise UsageError(f"{self.path} cannot be read: {error.strerror}. Check its permissions.") from None
        except ValidationError:
            raise UsageError(f"{self.path} is damaged. Delete it, and run `fishway users add` again.") from None

    def add(self, name: str, password: str) -> None:
        """For a name that it has, this changes the password."""
        if not SHORTEST_PASSWORD <= len(password) <= LONGEST_PASSWORD:
            raise UsageError(f"Give a password of {SHORTEST_PASSWORD} to {LONGEST_PASSWORD} characters.")
        with self._changing() as users:
            users[person_name(name)] = _hashed(password, secrets.token_hex(16))

    def remove(self, name: str) -> None:
        with self._changing() as users:
            if users.pop(person_name(name), None) is None:
                raise UsageError(f"{self.path} has no user {name}. `fishway users list` gives the names.")

    def verify(self, name: str, password: str) -> str | None:
        """The user's hash if the password is right. A name that it lacks takes as long."""
        stored = self.read().get(name, "")
        is_right = secrets.compare_digest(_hashed(password, stored.partition(":")[0]).encode(), stored.encode())
        return stored if is_right else None

    @contextmanager
    def _changing(self) -> Iterator[dict[str, str]]:
        self.path.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(f"{self.path}.lock"):
            yield (users := self.read())
            partial = self.path.with_suffix(".partial")
            partial.touch(0o600)
            partial.write_text(json.dumps(users, ensure_ascii=False, indent=1), encoding="utf-8")
            partial.replace(self.path)


def person_name(text: str) -> str:
    name = unicodedata.normalize("NFC", " ".join(text.split()))
    if not 0 < len(name) <= LONGEST_NAME or not name.isprintable():
        raise UsageError(f"Give your name, in 1 to {LONGEST_NAME} characters.")
    return name


def _hashed(password: str, salt: str) -> str:
    typed = unicodedata.normalize("NFKC", password).encode(errors="replace")  # keyboards compose letters differently
    return f"{salt}:{hashlib.scrypt(typed, salt=salt.encode(), n=2**15, r=8, p=3, maxmem=2**26).hex()}"
