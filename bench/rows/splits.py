"""The paper's Figure 4: BERT2BERT's five splits of twelve layers, at our best batch and at batch 1."""

import sys

import cache
import process
import tuning
from compare import Row, Setting
from rows.keyphrase import OUTPUT_TOKENS, first_papers
from serving import Serving, equal_outputs

SPLITS = ("2+10", "4+8", "6+6", "8+4", "10+2")
DOCUMENTS = 64


def rows(setting: Setting) -> list[Row]:
    papers, models = first_papers(setting, DOCUMENTS), setting.scratch / "models"
    documents = len(papers.read_text().splitlines())
    # They take 3 GB together and are quick to make, so they are not kept.
    process.run([sys.executable, cache.HERE / "models.py", "splits", models])
    jobs = {
        s: Serving(setting, models / s, papers, "{title}. {abstract}", 512, OUTPUT_TOKENS) for s in SPLITS
    }

    def trial(choice: tuning.Choice) -> float:
        side = jobs["6+6"].ours("fp32", f"--batch={choice['batch']}")
        return side(setting.scratch / tuning.describe(choice)).seconds

    batch = tuning.best("the even split", {"batch": [32, 64, 16]}, trial)["batch"]

    def row(split: str) -> Row:
        batched, alone = (jobs[split].ours("fp32", f"--batch={size}") for size in (batch, 1))
        work = f"BERT2BERT {split} at batch {batch}"
        return Row(work, "itself at batch 1", documents, None, batched, alone, equal_outputs)

    return [row(split) for split in SPLITS]
