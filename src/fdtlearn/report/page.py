"""Self-contained HTML pages, built on templates/base.html."""

import re
from collections.abc import Iterable, Mapping
from functools import partial
from pathlib import Path
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup, escape

from fdtlearn import __version__
from fdtlearn.files import write_text
from fdtlearn.report import wording
from fdtlearn.report.prose.once import Said
from fdtlearn.verdict.checks import failure_of

_FILTERS = ("number", "decimals", "span", "with_interval", "percent", "counted", "listed")


class _Environment(Environment):
    """A mapping shows only its keys, so that `row.clear` or `row.items` is never a method."""

    def getattr(self, obj: Any, attribute: str) -> Any:
        if isinstance(obj, Mapping):
            return self.getitem(obj, attribute)
        return super().getattr(obj, attribute)

    def getitem(self, obj: Any, argument: Any) -> Any:
        if isinstance(obj, Mapping) and argument not in obj:
            return self.undefined(obj=obj, name=argument)
        return super().getitem(obj, argument)


def write_page(template: str, path: Path, names: Iterable[str] = (), /, **context: Any) -> Path:
    """Fill a template from report/templates, escaping every value. `title` is required.

    `names` are the user's own, whose backticks are never markup.
    """
    environment = _Environment(
        loader=PackageLoader("fdtlearn.report"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters.update({name: getattr(wording, name) for name in _FILTERS})
    environment.filters["message"] = partial(_message, _quoted_code(names))
    environment.globals.update(named=wording.named, names_of=wording.names_of, said=Said())
    environment.globals.update(failure_of=failure_of)
    write_text(environment.get_template(template).render(version=__version__, **context), path)
    return path


def _quoted_code(names: Iterable[str]) -> re.Pattern[str]:
    """A user's name is matched first, and so passed over whole."""
    ticked = sorted((str(escape(name)) for name in names if "`" in name), key=len, reverse=True)
    return re.compile("|".join([*map(re.escape, ticked), r"`([a-z][a-z_: -]*)`"]))


def _message(code: re.Pattern[str], text: str) -> Markup:
    """Set the names that a message quotes in backticks as code."""
    return Markup(code.sub(lambda m: f"<code>{m[1]}</code>" if m[1] else m[0], str(escape(text))))
