"""What kind of learner is it? The exponent ν from recordings of a tracked stimulus."""

from typing import TYPE_CHECKING

from fdtlearn.errors import InputError
from fdtlearn.lazy import lazy_exports

if TYPE_CHECKING:
    from fdtlearn.cli.launch import snakefile
    from fdtlearn.pipeline.analysis import analyse
    from fdtlearn.pipeline.loading import Study, load_study
    from fdtlearn.pipeline.probing import probe
    from fdtlearn.pipeline.recording import recording
    from fdtlearn.pipeline.results import Results, read_results

__version__ = "0.2.0"
__all__ = [
    "InputError",
    "Results",
    "Study",
    "analyse",
    "load_study",
    "probe",
    "read_results",
    "recording",
    "snakefile",
]

__getattr__ = lazy_exports(
    __name__,
    {
        "cli.launch": "snakefile",
        "pipeline.analysis": "analyse",
        "pipeline.loading": "Study load_study",
        "pipeline.probing": "probe",
        "pipeline.recording": "recording",
        "pipeline.results": "Results read_results",
    },
)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
