import os

import pytest
from support.recordings import SHARED


@pytest.fixture(scope="session")
def shared():
    """The folder of public recordings."""
    if not (SHARED / "recordings").is_dir():
        stop = pytest.fail if os.environ.get("CI") else pytest.skip
        stop(f"No recordings in {SHARED}; point FDTLEARN_SHARED at them.")
    return SHARED
