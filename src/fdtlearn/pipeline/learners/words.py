"""The best learner in a sentence."""

from collections.abc import Sequence

from fdtlearn.pool.ranking import Ranking


def of_subject(names: Sequence[str]) -> str:
    if len(names) < 2:
        return f"The best learner is `{names[0]}`." if names else ""
    *others, last = (f"`{name}`" for name in names)
    return f"The best learner is a tie: the data cannot tell {', '.join(others)} and {last} apart."


def of_group(ranking: Ranking, trait: str = "") -> str:
    """`trait` follows "which", if one learner is best."""
    assert ranking.best
    shares, names = ranking.shares, [ranking.names[index] for index in ranking.best.learners]
    if ranking.best.kind == "tie":
        return of_subject(names)
    if len(ranking.names) == 1:
        return f"`{names[0]}` was the only learner tried."
    each = [
        f"`{name}`"
        + f" ({shares.mean[n]:.0%} of subjects, {shares.low[n]:.0%} to {shares.high[n]:.0%})"
        * (len(ranking.counted) > 1)
        for name, n in zip(names, ranking.best.learners, strict=True)
    ]
    if ranking.best.kind == "mixture":
        return f"The subjects are a mixture of learners: {', '.join(each[:-1])} and {each[-1]}."
    return f"The best learner is {each[0]}{f', which {trait}' * bool(trait)}."
