import pytest

import fdtlearn
from fdtlearn.pipeline.store import digests


@pytest.fixture
def fingerprint(tmp_path, monkeypatch):
    monkeypatch.setattr(fdtlearn, "__file__", str(tmp_path / "__init__.py"))
    return digests.code_fingerprint.__wrapped__


@pytest.mark.parametrize("name", ["fit.py", "page.html"])
def test_the_fingerprint_follows_the_source(name, fingerprint, tmp_path):
    (tmp_path / name).write_text("a")
    before = fingerprint()
    (tmp_path / "fit.nbi").write_text("compiled")
    assert fingerprint() == before
    (tmp_path / name).write_text("b")
    assert fingerprint() != before


def test_the_fingerprint_follows_versions(fingerprint, monkeypatch):
    seen = {fingerprint()}
    monkeypatch.setattr(fdtlearn, "__version__", "99")
    seen.add(fingerprint())
    monkeypatch.setattr(digests.metadata, "version", lambda name: "99")
    assert len(seen | {fingerprint()}) == 3
