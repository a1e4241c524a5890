"""Keeping counted files in the ledger, and taking up those that an earlier run counted."""

import math
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import chain

from fishway.core.errors import InputError
from fishway.core.packing import pack, unpack
from fishway.core.patience import patiently
from fishway.core.records import Camera, CountedFile, Evidence, PassageRecord, Results
from fishway.core.stages import Embedder
from fishway.ingest.coverage import DAMAGED
from fishway.ingest.evidence import portray, with_clips
from fishway.ingest.recipes import Models, species_model_of, whole_recipe
from fishway.ingest.sources import Place, Source, Stretch, basis_at_end
from fishway.video.files import VideoFile

FOOTAGE_A_FISH_S = 60.0  # reading through this much takes a fifth of the time of cutting one fish's pictures


class Archive:
    def __init__(self, results: Results, embedder: Embedder, models: Models) -> None:
        self._results, self._embedder, self.models = results, embedder, models
        self._stored: dict[str, CountedFile] = {}

    def look_up(self, sources: list[Source]) -> None:
        ids = [source.fingerprint.id for source in sources]
        found = patiently(lambda: list(self._results.find_counted(ids)))
        self._stored = {file.fingerprint.id: file for file in found if file}

    def reuse(self, stretches: list[Stretch], most: int, threads: int) -> int:
        """Fill the first stretches from the ledger, as far as counting them again would give the same."""
        bases = {basis_at_end(stretches), *(stretch.basis for stretch in stretches)}
        for reused, stretch in enumerate(stretches[:most]):
            if not all(self._is_good(source, bases) for source in stretch.sources):
                return reused
            for source in stretch.sources:
                self._take_up(source, self._stored[source.fingerprint.id], threads)
        return most

    def store(self, source: Source, basis: str, threads: int, is_reused: bool = False) -> None:
        """Its fish are named first, so that the ledger's first answer has their species."""
        stored, count, models = self._stored.pop(source.fingerprint.id, None), source.count, self.models
        named_by = species_model_of(stored.recipe) if stored and is_reused else ""
        models = replace(models, species=models.species or named_by)  # counting without a model unnames nothing
        have = {each.passage_id for each in stored.passages if not each.awaits_evidence} if stored else set()
        due = [each for each in count.passages if each.passage_id not in have or models.species != named_by]
        videos, evidence = [source.video] if source.video and due else [], list[Evidence]()
        try:
            evidence = self._portray(videos, count.until_s, due, threads) if videos else []
        except InputError:  # its drive has gone; the next run cuts and names them
            models = replace(models, species=named_by)
        identities = {each.passage_id: each.identity for each in evidence}
        count.passages = [each.named(identities.get(each.passage_id)) for each in count.passages]

        if (file := self._as_file(source, basis, whole_recipe(source.settings, models))) != stored:
            patiently(partial(self._results.record, [file]))
        with suppress(InputError):
            for each in with_clips(videos, due, evidence) if evidence and source.settings.clips.save else evidence:
                patiently(partial(self._results.record, [each]))

    def _portray(self, videos: list[VideoFile], until_s: float, due: list[PassageRecord], most: int) -> list[Evidence]:
        """Each thread reads the file from its start, so a long one with few fish gets few."""
        threads = min(most, 1 + int(len(due) * FOOTAGE_A_FISH_S / max(until_s, 1)))
        size = math.ceil(len(due) / threads)
        shares = [due[first : first + size] for first in range(0, len(due), size)]
        with ThreadPoolExecutor(threads) as pool:
            cut = pool.map(lambda share: portray(videos, (0, until_s), share, self._embedder), shares)
            return list(chain.from_iterable(cut))

    def _is_good(self, source: Source, bases: set[str]) -> bool:
        if (stored := self._stored.get(source.fingerprint.id)) is None or stored.basis not in bases:
            return False
        # A fingerprint may miss the repair of a large file.
        was_faulty = stored.failure or any(gap.reason == DAMAGED for gap in stored.gaps)
        return not was_faulty or stored.fingerprint.modified_ns == source.fingerprint.modified_ns

    def _take_up(self, source: Source, stored: CountedFile, threads: int) -> None:
        """Its name, camera and start are this run's, so a wrong time zone is put right without decoding."""
        count, start_s = source.count, source.start_s
        count.until_s, count.gaps, count.failure = stored.until_s, list(stored.gaps), stored.failure
        count.passages = [
            replace(each, unix_s=None if start_s is None else start_s + each.offset_s) for each in stored.passages
        ]
        source.place = unpack(stored.resume, Place)
        self.store(source, stored.basis, threads, is_reused=True)

    def _as_file(self, source: Source, basis: str, recipe: str) -> CountedFile:
        count = source.count
        return CountedFile(
            source.fingerprint,
            Camera(source.settings.site, storable(count.camera)),
            storable(str(count.path.absolute())),
            source.start_s,
            recipe,
            basis,
            pack(source.place),
            count.from_s,
            count.until_s,
            tuple(count.gaps),
            count.failure and storable(count.failure),
            tuple(count.passages if source.video else map(_without_footage, count.passages)),
            source.apart_from,
            source.timezone if source.start_s is not None else "",
        )


def _without_footage(passage: PassageRecord) -> PassageRecord:
    return replace(passage, awaits_evidence=False, trail=())


def storable(name: str) -> str:
    """A file's name may hold bytes that are no text."""
    return name.encode(errors="backslashreplace").decode()
