"""Finds a peer's best settings by untimed trials."""

import sys
from collections.abc import Callable, Mapping, Sequence

Choice = dict[str, int]


def best(name: str, options: Mapping[str, Sequence[int]], seconds: Callable[[Choice], float]) -> Choice:
    """Starts from the first value of each option, and keeps every change of one option that is faster.

    A value is left untried once a nearer one on its side of the best has been slower.
    """
    choice = {key: values[0] for key, values in options.items()}
    tried: list[Choice] = []
    least = float("inf")
    for key, values in options.items():
        for value in values:
            trial = choice | {key: value}
            low, high = sorted((value, choice[key]))
            if trial in tried or any(choice | {key: v} in tried for v in values if low < v < high):
                continue
            tried.append(trial)
            took = seconds(trial)
            print(f"trying {name} with {describe(trial)}: {took:.2f} s", file=sys.stderr)
            if took < least:
                choice, least = trial, took
    return choice


def describe(choice: Choice) -> str:
    return ", ".join(f"{key} {value}" for key, value in choice.items())
