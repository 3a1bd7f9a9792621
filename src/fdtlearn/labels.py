"""The labels that users give to subjects, groups and conditions: how they sort and print."""

import re


def printable(text: str) -> str:
    """A label must not move the cursor or recolour the terminal."""
    return re.sub(r"[\x00-\x1f\x7f-\x9f]", " ", text)


def natural(name: str) -> tuple[list[str], str]:
    """A sort key that puts `trial 2` before `trial 10`."""
    parts = re.split(r"((?<!\d)(?<!\d\.)\d+)", name)  # digits after a point sort as text
    return [part.zfill(40) if part.isdigit() else part for part in parts], name


def label_order(*labels: str) -> list[tuple[list[str], str]]:
    """A sort key for a group and a subject, so that tables do not depend on the input's order."""
    return [natural(label) for label in labels]
