"""Every result table, declared once. `Results` and the store follow from these.

docs/results.md says what each column means. The launcher and every job import this package, so
its modules import what is heavy only where they use it.
"""

from importlib import import_module
from pkgutil import iter_modules

from fdtlearn.pipeline.tables.table import Table

TABLES: dict[str, Table] = {
    each.name: each
    for module in iter_modules(__path__)
    for each in vars(import_module(f"{__name__}.{module.name}")).values()
    if isinstance(each, Table)
}


def made_by(*stages: str) -> list[Table]:
    return [each for each in TABLES.values() if each.made_by in stages]
