"""How many claims of `reproduce` hold on three seeds, counted by where their values come from."""

from _figures import record

from fdtlearn.reproduce.claims import CLOSED_FORM, PAPER, REGRESSION
from fdtlearn.reproduce.parts import PARTS, check


def main() -> None:
    claims = []
    for seed in range(3):
        for part in PARTS:
            found = check(part, seed).claims
            print(*(f"Seed {seed}: {each}\n" for each in found if not each.holds), end="")
            claims += found
    for source in (PAPER, CLOSED_FORM, REGRESSION):
        holds = [claim.holds for claim in claims if claim.source == source]
        record(f"Claims that hold on three seeds: {source}", sum(holds), at_least=len(holds))


if __name__ == "__main__":
    main()
