"""The formula of a study's effects, as statsmodels writes one. No part of it is ever run."""

import re

FACTORS = ("group", "condition")
_TOKEN = re.compile(
    r"""\s*(?:`(?P<a>[^`]+)`|[CQ]\(\s*['"]?(?P<b>[\w .-]+?)['"]?\s*\)"""
    r"|(?P<c>[^\W\d][\w ]*)|(?P<sign>[-+*:/()]|\d+))\s*"
)


def parsed(formula: str) -> tuple[str, list[str]]:
    """The formula with its names as `v0`, `v1` and so on, and those names."""
    text, names, tokens = formula.strip().removeprefix("~"), [], [""]
    while text:
        if not (found := _TOKEN.match(text)) or (found["sign"] == "(" and tokens[-1][:1] == "v"):
            raise ValueError(
                f"expected names joined by +, * or :, as in `group * condition + age`, but found "
                f"`{text[:20]}`. Put a name that has other signs in backticks"
            )
        if name := (found["a"] or found["b"] or found["c"] or "").strip():
            name = name.casefold() if name.casefold() in FACTORS else name
            names += [name] * (name not in names)
        tokens.append(f"v{names.index(name)}" if name else found["sign"])
        text = text[found.end() :]
    return " ".join(tokens).replace("* *", "**"), names


def terms_of(formula: str) -> list[tuple[str, ...]]:
    """Each main effect and interaction, as the names in it."""
    from patsy import ModelDesc, PatsyError

    safe, names = parsed(formula)
    try:
        terms = ModelDesc.from_formula(safe).rhs_termlist
        return [
            tuple(names[int(f.code.removeprefix("v"))] for f in t.factors)
            for t in terms
            if t.factors
        ]
    except (PatsyError, ValueError, IndexError):
        raise ValueError("expected a formula such as `group * condition + age`") from None
