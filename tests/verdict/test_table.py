from pathlib import Path

import pytest

from fdtlearn.verdict.cautions import CAUTIONS
from fdtlearn.verdict.checks import CHECKS

MANUAL = (Path(__file__).parents[2] / "docs/verdicts.md").read_text()


@pytest.mark.parametrize("code", sorted({"clear", *CHECKS, *(each.code for each in CAUTIONS)}))
def test_the_manual_explains_every_code(code):
    assert f"`{code}`" in MANUAL
