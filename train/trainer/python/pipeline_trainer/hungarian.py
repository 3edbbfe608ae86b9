"""The Hungarian method. The tables have ten rows, which does not call for installing SciPy."""

import math
from collections.abc import Sequence


def best_columns(gains: Sequence[Sequence[float]]) -> list[int]:
    """Gives each row a column of its own, for the greatest sum. No row is shorter than the table is high.

    Rows enter one by one, each along the cheapest chain of moves that ends in a free column.
    Prices on rows and columns keep every move's cost from being negative, as Dijkstra's search needs.
    """
    columns = range(len(gains[0]) if gains else 0)
    row_price, column_price = [max(row) for row in gains], [0.0 for _ in columns]
    owner: dict[int, int] = {}
    taken: list[int] = []
    for newcomer in range(len(gains)):
        waiting = dict.fromkeys(columns, math.inf)
        reached: dict[int, float] = {}
        reached_from: dict[int, int] = {}
        row, distance = newcomer, 0.0
        while True:
            for column, known in waiting.items():
                cost = distance + row_price[row] + column_price[column] - gains[row][column]
                if cost < known:
                    waiting[column], reached_from[column] = cost, row
            nearest = min(waiting, key=waiting.__getitem__)
            distance = waiting.pop(nearest)
            if nearest not in owner:
                break
            reached[nearest], row = distance, owner[nearest]
        row_price[newcomer] -= distance
        for column, at in reached.items():
            column_price[column] += distance - at
            row_price[owner[column]] -= distance - at
        taken.append(-1)
        while nearest >= 0:
            row = owner[nearest] = reached_from[nearest]
            taken[row], nearest = nearest, taken[row]
    return taken
