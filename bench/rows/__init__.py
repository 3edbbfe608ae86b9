"""The benchmark's rows. To add one, write a function from a Setting to a Row and name it here."""

from collections.abc import Callable

from compare import Row, Setting
from rows import extract, feed, keyphrase, nightly, prep, scale

ROWS: dict[str, Callable[[Setting], Row]] = {
    "prep": prep.row,
    "keyphrase-t5": keyphrase.flan_t5_small,
    "keyphrase-bart": keyphrase.bart_base,
    "feed": feed.row,
    "builtin": extract.row,
    "scale": scale.row,
    "nightly": nightly.row,
}
