"""How many claims of `reproduce` hold on three seeds, counted by where their values come from."""

from itertools import product

from _figures import record
from _parallel import on_all_cores

from fdtlearn.reproduce.claims import CLOSED_FORM, PAPER, REGRESSION, Claim
from fdtlearn.reproduce.parts import PARTS, check


def claims_of(which: tuple[str, int]) -> list[Claim]:
    found = check(*which).claims
    print(*(f"Seed {which[1]}: {each}\n" for each in found if not each.holds), end="", flush=True)
    return list(found)


def main() -> None:
    claims = [each for found in on_all_cores(claims_of, product(PARTS, range(3))) for each in found]
    for source in (PAPER, CLOSED_FORM, REGRESSION):
        holds = [claim.holds for claim in claims if claim.source == source]
        record(f"Claims that hold on three seeds: {source}", sum(holds), at_least=len(holds))


if __name__ == "__main__":
    main()
