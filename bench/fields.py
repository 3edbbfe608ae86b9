"""A model's scores and calibration in each field of study, at its default cut-off.

Usage: fields.py [--model NAME]
"""

import argparse
import sys
import tempfile
from pathlib import Path

import duckdb

import process
import quality

# A score is a probability, so the mean score of a field's phrases should be the share of them that are hits.
BY_FIELD = """
WITH offered AS (SELECT id, sum(score) AS score, count(*) AS phrases FROM read_parquet($phrases) GROUP BY id)
SELECT coalesce(field, 'all'), count(*),
  200 * avg(present_precision_at_m) * avg(present_recall_at_m)
    / avg(present_precision_at_m + present_recall_at_m),
  sum(score) / sum(phrases), sum(all_hits_at_m) / sum(all_predictions)
FROM read_parquet($scores) JOIN read_json($gold) USING (id) LEFT JOIN offered USING (id)
GROUP BY ROLLUP (field) ORDER BY field
"""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", default="builtin")
    parser.add_argument("--binary", type=Path, default=quality.ROOT / "bin/pipeline")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        sets = quality.RAW_SETS | quality.copy_sets(list(quality.SETS), None, Path(folder))
        result = quality.measure(args.binary, args.model, sets, Path(folder), [])
        quality.row("Test set", *sets)
        quality.row("Present F1@M", *(f"{result.f1(name, cut='@M'):.1f}" for name in sets))
        for name, gold in quality.RAW_SETS.items():
            scores = result.scores[name]
            files = {
                "phrases": str(scores.parent / "phrases/keyphrases/*/*.parquet"),
                "scores": str(scores / "scores/*.parquet"),
                "gold": str(gold),
            }
            print()
            quality.row(name, "Papers", "Present F1@M", "Mean score", "Share of hits")
            for field, papers, f1, score, hits in duckdb.execute(BY_FIELD, files).fetchall():
                quality.row(field, str(papers), f"{f1:.1f}", f"{score:.2f}", f"{hits:.2f}")


if __name__ == "__main__":
    try:
        main()
    except process.BenchError as error:
        sys.exit(str(error))
