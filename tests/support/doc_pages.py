"""Run a page of the manual as a reader would: `python doc_pages.py PAGE [slow]`.

These words may follow a code block's language:

output     Each line must be in what the previous block printed. Spaces are ignored, and `…`
           matches anything.
exit=2     The block must end with this status.
file=NAME  Save the block as this file.
slow       From here on, the page runs only in `make test-slow`.
skip       Do not run it: it installs something, or needs a cluster or the checkout.

An HTML comment that starts with `setup:` holds a shell command that the reader need not see.
"""

import io
import re
import subprocess
import sys
from contextlib import redirect_stdout
from pathlib import Path
from typing import NamedTuple

from markdown_it import MarkdownIt

_SHELLS = ("sh", "bash", "shell", "console")


class Block(NamedTuple):
    line: int
    language: str
    options: dict[str, str]
    text: str

    @property
    def runs(self):
        return self.language in (*_SHELLS, "python") and not self.options.keys() & {"skip", "file"}


def blocks(page):
    for token in MarkdownIt().parse(page.read_text(encoding="utf-8")):
        if token.type == "fence":
            language, *words = token.info.split() or [""]
            options = dict(word.partition("=")[::2] for word in words)
            unknown = options.keys() - {"file", "output", "exit", "slow", "skip"}
            assert not unknown, f"{page}:{token.map[0] + 1}: unknown option {unknown}"
            yield Block(token.map[0] + 1, language, options, token.content)
        elif token.type == "html_block":
            for command in re.findall(r"<!--\s*setup:(.*?)-->", token.content, re.DOTALL):
                yield Block(token.map[0] + 1, "sh", {}, command)


def run_page(page, slow):
    namespace, printed = {"__name__": "__main__"}, ""
    for block in blocks(page):
        where = f"{page}:{block.line}"
        if "slow" in block.options and not slow:
            return
        if "file" in block.options:
            path = Path(block.options["file"])
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(block.text, encoding="utf-8")
        elif "output" in block.options:
            for line in block.text.splitlines():
                assert _shows(printed, line), f"{where}: {line!r} is not in\n{printed}"
        elif block.runs and block.language == "python":
            with redirect_stdout(io.StringIO()) as output:
                exec(compile("\n" * block.line + block.text, str(page), "exec"), namespace)
            printed = output.getvalue()
        elif block.runs:
            command = ["bash", "-euo", "pipefail", "-c", "exec 2>&1\n" + block.text]
            done = subprocess.run(command, stdout=subprocess.PIPE, encoding="utf-8")
            printed, expected = done.stdout, int(block.options.get("exit", 0))
            assert done.returncode == expected, f"{where}: exit {done.returncode}\n{printed}"


def _shows(printed, line):
    pattern = ".*".join(re.escape("".join(part.split())) for part in line.split("…"))
    return re.search(pattern, "".join(printed.split()))


if __name__ == "__main__":
    run_page(Path(sys.argv[1]), slow="slow" in sys.argv[2:])
