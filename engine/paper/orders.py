"""The possible orders of the paper's four stages, and their names on the command line."""

from itertools import permutations

from engine.errors import StetError
from engine.transcript.features import Feature

Order = tuple[Feature, ...]

_S, _P, _C, _K = Feature.SPACES, Feature.PERIODS, Feature.COMMAS, Feature.CAPITALS
_PUBLISHED: list[Order] = [
    (_S, _K, _C, _P),
    (_P, _C, _K, _S),
    (_P, _C, _S, _K),
    (_S, _K, _P, _C),
    (_S, _P, _C, _K),
    (_K, _P, _C, _S),
    (_C, _S, _P, _K),
    (_K, _S, _P, _C),
    (_C, _K, _P, _S),
]
_EVERY = dict.fromkeys([*_PUBLISHED, *permutations((_S, _P, _C, _K))])
ORDERS: dict[int, Order] = dict(enumerate(_EVERY, 1))
"""All 24 orders, by number. 1 to 9 are the orders in the paper, numbered as they are there."""


def parse_orders(names: list[str]) -> list[int]:
    """Converts --order values to order numbers. With no values, returns the paper's nine orders.

    A value is a number, `all`, or four stage names separated by commas.
    """
    numbers = {",".join(order): [number] for number, order in ORDERS.items()}
    numbers |= {str(number): [number] for number in ORDERS} | {"all": list(ORDERS)}
    chosen: set[int] = set()
    for name in names:
        if (plain := ",".join(_split_stage_names(name))) not in numbers:
            raise StetError(
                f"--order {name}: give a number from 1 to 24, all, or a list like {','.join(ORDERS[3])}"
            )
        chosen.update(numbers[plain])
    return sorted(chosen) or list(range(1, len(_PUBLISHED) + 1))


def parse_stage(name: str) -> Feature:
    if _split_stage_names(name) not in [[feature] for feature in ORDERS[1]]:
        raise StetError(f"--stage {name}: choose one of {', '.join(ORDERS[1])}")
    return Feature(*_split_stage_names(name))


def _split_stage_names(name: str) -> list[str]:
    """Splits a name into words, accepting the paper's term "casing" for "capitals"."""
    return name.lower().replace("casing", "capitals").replace(",", " ").split()
