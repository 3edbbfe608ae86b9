"""The benchmark's groups of rows. To add one, write a function from a Setting to Rows and name it here."""

from collections.abc import Callable

from compare import Row, Setting
from rows import (
    concepts,
    extract,
    feed,
    feeds,
    finetune,
    keyphrase,
    nightly,
    prep,
    revisions,
    scale,
    splits,
    stream,
    subwords,
)

GROUPS: dict[str, Callable[[Setting], list[Row]]] = {
    "prep-whole": prep.whole,
    "prep-foreign": prep.foreign,
    "prep-datatrove": prep.datatrove,
    "vocabulary": subwords.training,
    "encode": subwords.encoding,
    "keyphrase-bart": keyphrase.bart_base,
    "keyphrase-t5": keyphrase.t5_small,
    "keyphrase-tagger": keyphrase.tagger,
    "scale-prep": scale.with_tokenizer,
    "scale-near": scale.near_dedup,
    "splits": splits.rows,
    "feed": feed.rows,
    "finetune": finetune.rows,
    "builtin": extract.rows,
    "nightly": nightly.rows,
    "revisions": revisions.rows,
    "pubmed": feeds.rows,
    "stream": stream.rows,
    "concepts": concepts.rows,
}
