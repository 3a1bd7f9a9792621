"""The names of the files in a results folder. Light, so that the launcher can import it."""

from fdtlearn.pipeline.tables import TABLES, made_by

FORMAT_VERSION = 1

# Written last, so its presence means that every other file is complete and current.
PROVENANCE = "provenance.json"
REPORT = "report.html"
LOGS = "logs"
# Work in progress, and what makes a rerun quick. Safe to delete.
STORE = ".fdtlearn"
MANIFEST = f"{STORE}/manifest.json"
# Temporary files of a run. The next run clears what a kill leaves here.
SCRATCH = f"{STORE}/scratch"
# Touched when the published results are not the ones asked for, and then once they are withdrawn.
REQUESTED, WITHDRAWN = f"{STORE}/requested", f"{STORE}/withdrawn"


def promised_files(tables_only: bool) -> list[str]:
    """The files that every finished run has. The report adds figures, whose names vary."""
    tables = made_by("fit", "pool") if tables_only else TABLES.values()
    return [*(each.file for each in tables), *([] if tables_only else [REPORT]), PROVENANCE]
