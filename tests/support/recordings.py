"""Where the real recordings are, which lie outside the repository."""

import os
from pathlib import Path

SHARED = Path(os.environ.get("FDTLEARN_SHARED", Path(__file__).parents[3] / "shared")).resolve()
