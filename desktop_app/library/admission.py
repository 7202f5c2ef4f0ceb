"""Entering new and changed files in the catalog, a batch at a time."""

import time

from sqlite_utils import Database

from desktop_app.catalog import items, locations
from desktop_app.catalog.changes import Change
from desktop_app.catalog.locations import File
from desktop_app.catalog.sqlite_file import scalar
from desktop_app.catalog.text import fold
from desktop_app.library import identity, relocating, sources
from desktop_app.library.identity import Sighting
from desktop_app.library.library import Library
from desktop_app.progress import Report

SCAN_WRITES = Change.ITEMS | Change.MARKS | Change.TAGS
_SAVE_EVERY_SECONDS = 0.2


class Admission:
    def __init__(
        self, library: Library, watched: sources.Sources, *, rules_for_all: bool = False
    ) -> None:
        """`watched` are the folders from before this import. Moved files keep their tags and case,
        and get more from their new paths only with `rules_for_all`."""
        self._catalog, self._watched, self._rules_for_all = library.catalog, watched, rules_for_all
        self._batch: list[Sighting] = []
        self._concerned: set[bytes | int] = set()
        self._saved_at = time.monotonic()
        self._moves = relocating.Moves()
        self._newcomers: list[tuple[int, File]] = []
        self._ruled: sources.Sources = {}

    def admit(self, files: list[File], report: Report) -> None:
        """Moves come first: until they are known, a file in a reused place passes for an edit."""
        with self._catalog.reading() as db:
            self._ruled = sources.with_rules(db)
            away = any(map(relocating.is_gone, self._watched)) or scalar(
                db, "SELECT 1 FROM locations WHERE NOT present"
            )
        later: list[Sighting] = []
        for done, file in enumerate(files):
            report("Adding images", done - len(later), len(files))
            sighting = self._recognise(file, identity.fingerprint(file))
            if not sighting.item and (sighting.here or (away and self._has_namesake(file))):
                later.append(sighting)
            else:
                self._enter(sighting)
        self._save()
        self._follow_folders()
        for done, sighting in enumerate(later, len(files) - len(later)):
            report("Adding images", done, len(files))
            self._enter(self._recognise(sighting.file, sighting.fingerprint))
        self._save()

    def _recognise(self, file: File, fingerprint: bytes) -> Sighting:
        while True:
            if fingerprint in self._concerned:
                self._save()
            with self._catalog.reading() as db:
                sighting = identity.recognise(db, file, fingerprint)
            if not sighting.concerns & self._concerned:
                return sighting
            self._save()

    def _has_namesake(self, file: File) -> bool:
        with self._catalog.reading() as db:
            return bool(scalar(db, "SELECT 1 FROM locations WHERE key = ?", [fold(file.path.name)]))

    def _enter(self, sighting: Sighting) -> None:
        self._batch.append(sighting)
        self._concerned |= sighting.concerns
        if time.monotonic() - self._saved_at > _SAVE_EVERY_SECONDS:
            self._save()

    def _save(self) -> None:
        if self._batch:
            with self._catalog.writing(SCAN_WRITES) as db:
                for sighting in self._batch:
                    self._record(db, sighting)
        self._batch, self._concerned, self._saved_at = [], set(), time.monotonic()

    def _record(self, db: Database, sighting: Sighting) -> None:
        path, here = sighting.file.path, sighting.here
        # A folder that was removed from the catalog is being imported again from a new place.
        if sighting.item and scalar(db, "SELECT removed FROM items WHERE id = ?", [sighting.item]):
            known = locations.read(db, "item_id = ?", [sighting.item])
            if not any(sources.holding(self._watched, at.file.path) for at in known):
                items.assign(db, [sighting.item], "removed", False)
        item = identity.record(db, sighting)
        for old in (location.file.path for location in sighting.vacated):
            if old.name == path.name:
                self._moves[old.parent, path.parent] += 1
        if not (sighting.vacated or (here and (here.present or here.item == item))):
            self._newcomers.append((item, sighting.file))
        elif not (sighting.vacated and self._rules_for_all):
            return
        sources.apply_rules(db, self._ruled, item, path)

    def _follow_folders(self) -> None:
        if not (folders := relocating.moved_folders(self._moves)):
            return
        with self._catalog.writing(SCAN_WRITES) as db:
            if relocating.follow(db, folders):
                self._ruled = sources.with_rules(db)
                for item, file in self._newcomers:
                    sources.apply_rules(db, self._ruled, item, file.path)
