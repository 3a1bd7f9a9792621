"""Fetching public recordings, from a server on this computer."""

import re
import shutil
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest
from support.runs import execute

from fdtlearn.errors import InputError
from fdtlearn.examples import public as examples
from fdtlearn.ingest.assemble.opening import open_study

PINNED = "payampiray/stovol-learning/71121dc4ca34aee35c619a6e9cb380a18d0411e3/experiment1"


@pytest.fixture
def served(tmp_path, monkeypatch):
    """The place of the bucket data on the server."""
    handler = partial(SimpleHTTPRequestHandler, directory=tmp_path / "server")
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        monkeypatch.setattr(examples, "HOST", f"http://127.0.0.1:{server.server_port}")
        monkeypatch.setenv("FDTLEARN_CACHE", str(tmp_path / "cache"))
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        (tmp_path / "server" / PINNED).mkdir(parents=True)
        yield tmp_path / "server" / PINNED / "data.mat"
        server.shutdown()


def test_a_download_is_credited_and_cached(served, shared, tmp_path):
    shutil.copyfile(shared / "recordings/bucket/data.mat", served)
    examples.write_public_example("bucket", tmp_path / "first")
    served.unlink()
    shown = open_study(examples.write_public_example("bucket", tmp_path / "second")).presentation
    assert "Piray" in shown.credit
    assert shown.licence == "GPL-3.0"


@pytest.mark.parametrize("content", [None, b"another file"])
def test_a_missing_or_changed_file_writes_nothing(content, served, tmp_path):
    if content:
        served.write_bytes(content)
    with pytest.raises(InputError, match="--from"):
        examples.write_public_example("bucket", tmp_path / "study")
    with pytest.raises(InputError, match="SHA-256" if content else "lacks"):
        examples.write_public_example("bucket", tmp_path / "study", served.parent)
    assert not (tmp_path / "study").exists()


def test_the_helicopter_is_taken_from_a_clone_of_its_repository(shared, tmp_path):
    for file in (shared / "recordings/helicopter").glob("sub-*"):
        person = re.match(r"sub-(\d+)_", file.name)[1]
        folder = tmp_path / f"clone/al_data/first_experiment/sub_{person}/behav"
        folder.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(file, folder / file.name)
    execute("fdtlearn", "example", "helicopter", "study", "--from", "clone", cwd=tmp_path)
    assert len(list(tmp_path.glob("study/sub-*"))) == 129
