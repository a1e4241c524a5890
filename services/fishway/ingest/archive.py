"""Keeping counted files in the ledger, and taking up those that an earlier run counted."""

from contextlib import suppress
from dataclasses import replace
from functools import partial

from fishway.core.errors import InputError
from fishway.core.packing import pack, unpack
from fishway.core.patience import patiently
from fishway.core.records import Camera, CountedFile, Results
from fishway.ingest.coverage import DAMAGED
from fishway.ingest.evidence import cut_evidence
from fishway.ingest.sources import Place, Source, Stretch, basis_at_end


class Archive:
    def __init__(self, results: Results, site: str, recipe: str, with_clips: bool) -> None:
        self._results, self._site, self.recipe, self._with_clips = results, site, recipe, with_clips
        self._stored: dict[str, CountedFile] = {}

    def look_up(self, sources: list[Source]) -> None:
        ids = [source.fingerprint.id for source in sources]
        found = patiently(lambda: list(self._results.find_counted(ids)))
        self._stored = {file.fingerprint.id: file for file in found if file}

    def reuse(self, stretches: list[Stretch], most: int) -> int:
        """Fill the first stretches from the ledger, as far as counting them again would give the same."""
        bases = {basis_at_end(stretches), *(stretch.basis for stretch in stretches)}
        for reused, stretch in enumerate(stretches[:most]):
            if not all(self._is_good(source, bases) for source in stretch.sources):
                return reused
            for source in stretch.sources:
                self._take_up(source, self._stored[source.fingerprint.id])
        return most

    def store(self, source: Source, basis: str) -> None:
        file, stored = self._as_file(source, basis), self._stored.pop(source.fingerprint.id, None)
        if file != stored:
            patiently(lambda: self._results.record([file]))
        have = {passage.passage_id for passage in stored.passages if not passage.awaits_evidence} if stored else ()
        awaiting = [passage for passage in file.passages if passage.passage_id not in have]
        if source.video and awaiting:
            with suppress(InputError):  # its drive has gone; they await their evidence until the next run
                for evidence in cut_evidence([source.video], (0, file.until_s), awaiting, self._with_clips):
                    patiently(partial(self._results.record, [evidence]))

    def _is_good(self, source: Source, bases: set[str]) -> bool:
        if (stored := self._stored.get(source.fingerprint.id)) is None or stored.basis not in bases:
            return False
        # A fingerprint may miss the repair of a large file.
        was_faulty = stored.failure or any(gap.reason == DAMAGED for gap in stored.gaps)
        return not was_faulty or stored.fingerprint.modified_ns == source.fingerprint.modified_ns

    def _take_up(self, source: Source, stored: CountedFile) -> None:
        """Its name, camera and start are this run's, so a wrong time zone is put right without decoding."""
        count, start_s = source.count, source.start_s
        count.until_s, count.gaps, count.failure = stored.until_s, list(stored.gaps), stored.failure
        count.passages = [
            replace(each, unix_s=None if start_s is None else start_s + each.offset_s) for each in stored.passages
        ]
        source.place = unpack(stored.resume, Place)
        self.store(source, stored.basis)

    def _as_file(self, source: Source, basis: str) -> CountedFile:
        count = source.count
        return CountedFile(
            source.fingerprint,
            Camera(self._site, _storable(count.camera)),
            _storable(str(count.path.absolute())),
            source.start_s,
            self.recipe,
            basis,
            pack(source.place),
            count.from_s,
            count.until_s,
            tuple(count.gaps),
            count.failure and _storable(count.failure),
            tuple(
                count.passages if source.video else (replace(each, awaits_evidence=False) for each in count.passages)
            ),
            source.apart_from,
        )


def _storable(name: str) -> str:
    """A file's name may hold bytes that are no text."""
    return name.encode(errors="backslashreplace").decode()
