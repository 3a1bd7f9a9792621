import re
from pathlib import Path

import pytest

import fdtlearn.fit
from fdtlearn.verdict.table import CAUTIONS, RULES

MANUAL = (Path(__file__).parents[2] / "docs/verdicts.md").read_text()


@pytest.mark.parametrize("code", [*RULES, *CAUTIONS])
def test_the_manual_explains_every_code(code):
    assert f"`{code}`" in MANUAL


def test_the_table_holds_exactly_the_cautions_that_the_estimator_raises():
    source = "".join(p.read_text() for p in Path(fdtlearn.fit.__file__).parent.rglob("*.py"))
    assert set(re.findall(r'\bcaution\(\s*"([a-z-]+)"', source)) == set(CAUTIONS)
