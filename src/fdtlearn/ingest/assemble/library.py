"""Keep each recording's file open from its first use to its last, and no longer."""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path

import numpy as np

from fdtlearn.ingest.assemble.long_tables import keep_rows, share_labels
from fdtlearn.ingest.formats import open_source
from fdtlearn.ingest.formats.tables import TEXT
from fdtlearn.ingest.formats.tree import Source, held
from fdtlearn.ingest.study.schema import StudyFile
from fdtlearn.ingest.study.sheet import MAY_BE_FILES, SheetRow

Sources = dict[str, Source]


def is_silent(path: Path, row: SheetRow) -> bool:
    """Saving a trial without spikes as text leaves a file with at most a line end in it."""
    lists_spikes = row.recording.response_type == "spike_times" and path != row.files["stimulus"]
    is_tiny = lists_spikes and path.suffix.lower() in TEXT and path.stat().st_size <= 2
    return is_tiny and not path.read_bytes().strip()


class Library:
    """`uses` are the rows that will be read, each as often as it will be."""

    def __init__(self, uses: Sequence[SheetRow], options: StudyFile) -> None:
        self._options = options
        self._remaining = Counter(path for row in uses for path in row.files.values())
        self._open: dict[Path, tuple[Source, ExitStack]] = {}

    @contextmanager
    def sources(self, row: SheetRow) -> Iterator[Sources]:
        try:
            sources = {
                role: row.held or self._source(path, row) for role, path in row.files.items()
            }
            for key in (key for key in sources if key in MAY_BE_FILES):
                labels = next(iter(sources[key].root.values()))
                sources["response"].root[getattr(row.recording, key)] = labels
            sources = dict.fromkeys(("observed", "waveform"), sources["stimulus"]) | sources
            share_labels(row.recording, sources)
            yield sources
        finally:
            for path in row.files.values():
                self._remaining[path] -= 1
                if self._remaining[path] <= 0 and path in self._open:
                    self._open.pop(path)[1].close()

    def close(self) -> None:
        while self._open:
            self._open.popitem()[1][1].close()

    def _source(self, path: Path, row: SheetRow) -> Source:
        if path not in self._open:
            given, stack = row.recording, ExitStack()
            if is_silent(path, row):
                return Source(path, "a table", {str(given.response): held(np.zeros(0))})
            names = (given.stimulus, given.response, given.time or "time")
            # Numbers name the columns of a file that has no header.
            expected = tuple(name for name in names if name and not name.isdigit())
            source = stack.enter_context(open_source(path, self._options.table_hints(expected)))
            self._open[path] = source, stack
            if self._options.keep and source.kind != "a table":
                keep_rows(source, self._options.keep)
        return self._open[path][0]
