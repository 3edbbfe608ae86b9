"""The paper's Figure 4: BERT2BERT's five splits of twelve layers, in batches and one paper at a time."""

import sys
from itertools import islice

import cache
import corpus
import process
from compare import Row, Setting
from rows.keyphrase import OUTPUT_TOKENS
from serving import Serving, equal_outputs

DOCUMENTS = 32


def rows(setting: Setting) -> list[Row]:
    texts = list(islice(corpus.papers(setting.files), setting.at_most(DOCUMENTS)))
    papers = corpus.write_papers(setting.scratch / "papers.jsonl", texts)
    process.run([setting.binary, "setup"])
    # They take 3 GB together and are quick to make, so they are not kept.
    process.run([sys.executable, cache.HERE / "models.py", "splits", setting.scratch / "models"])
    made = []
    for split in ("2+10", "4+8", "6+6", "8+4", "10+2"):
        job = Serving(
            setting, setting.scratch / "models" / split, papers, "{title}. {abstract}", 512, OUTPUT_TOKENS
        )
        batched, alone = job.ours("fp32"), job.ours("fp32", "--batch=1")
        made.append(
            Row(
                f"BERT2BERT {split}, fp32",
                "itself at batch 1",
                len(texts),
                None,
                batched,
                alone,
                equal_outputs,
            )
        )
    return made
