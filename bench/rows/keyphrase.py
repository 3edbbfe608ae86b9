"""`pipeline run keyphrase` against PyTorch, CTranslate2 and transformers' pipeline."""

import json
import tempfile
from collections.abc import Callable
from dataclasses import replace
from itertools import islice
from pathlib import Path

import cache
import cores
import corpus
import process
import quality
import trained
from compare import Row, Setting, Side
from serving import Serving, equal_outputs, outputs

OUTPUT_TOKENS = 30  # about what five keyphrases take

Agreement = Callable[[Path, Path], str]


def first_papers(setting: Setting, documents: int) -> Path:
    sample = islice(corpus.papers(setting.files), setting.at_most(documents))
    return corpus.write_papers(setting.scratch / "papers.jsonl", sample)


def ways_to_share(setting: Setting) -> list[int]:
    """A copy of the work on each core, or one with a thread on each."""
    return [setting.workers, 1]


def ctranslate2(job: Serving) -> tuple[str, Side]:
    converted = job.setting.scratch / "converted"
    cache.run_peer("convert", job.model, converted)
    options = {"replicas": ways_to_share(job.setting), "batch": [16, 8, 32, 64]}
    return job.peer("CTranslate2 int8", "translate", options, converted)


def more_cores(job: Serving, work: str, documents: int, ours: Side) -> list[Row]:
    like = Row(work, "", documents, None, ours, ours, equal_outputs)
    return cores.scaling(like, job.setting, lambda alone: replace(job, setting=alone).ours("int8"))


def bart_base(setting: Setting) -> list[Row]:
    papers = first_papers(setting, 64)
    job = Serving(setting, cache.model("bart-base"), papers, "{title}. {abstract}", 1024, OUTPUT_TOKENS)
    documents, fp32, int8 = job.prepare(), job.ours("fp32"), job.ours("int8")
    options = {"processes": ways_to_share(setting), "batch": [16, 8, 32, 64]}
    torch_name, torch = job.peer("PyTorch `generate` fp32", "generate", options)
    ct2_name, ct2 = ctranslate2(job)
    return [
        Row("BART-base shape, fp32", torch_name, documents, 1.7, fp32, torch, equal_outputs),
        Row("BART-base shape, int8", torch_name, documents, 3, int8, torch, equal_outputs),
        Row("BART-base shape, int8", ct2_name, documents, 1.1, int8, ct2, equal_outputs),
        *more_cores(job, "BART-base shape, int8", documents, int8),
    ]


def t5_small(setting: Setting) -> list[Row]:
    job, agreement = trained_model(setting, "t5", 256)
    documents, int8 = job.prepare(), job.ours("int8")
    name, ct2 = ctranslate2(job)
    work = "The trained t5-small, int8"
    return [Row(work, name, documents, 1.1, int8, ct2, agreement), *more_cores(job, work, documents, int8)]


def tagger(setting: Setting) -> list[Row]:
    job, agreement = trained_model(setting, "tagger", 400)
    documents, int8 = job.prepare(), job.ours("int8")
    options = {"processes": ways_to_share(setting), "batch": [1, 8, 32]}
    name, peer = job.peer("transformers' pipeline", "tag", options)
    work = "The trained tagger, int8"
    return [Row(work, name, documents, 3, int8, peer, agreement), *more_cores(job, work, documents, int8)]


def trained_model(setting: Setting, name: str, documents: int) -> tuple[Serving, Agreement]:
    """The peers have no normaliser, so ours is switched off and all read text that has its form already."""
    source = setting.models.get(name) or trained.model(name, setting.binary)
    model = setting.scratch / name
    model.mkdir()
    for file in source.resolve().iterdir():
        if file.is_file() and file.name != "pipeline.json":
            (model / file.name).symlink_to(file)
    if not (source / "pipeline.json").exists():
        raise process.BenchError(f"{source} has no pipeline.json; give a folder from `pipeline run train`")
    settings = json.loads((source / "pipeline.json").read_text())
    (model / "pipeline.json").write_text(json.dumps(settings | {"normalise": "none"}))

    papers = setting.scratch / "papers.jsonl"
    agreement: Agreement = equal_outputs
    if setting.own_input:
        texts = list(islice(corpus.papers(setting.files), setting.at_most(documents)))
        if settings.get("normalise", "none") != "none":
            texts = [(title.lower(), abstract.lower()) for title, abstract in texts]
    else:  # the model learned from the default input
        gold = quality.copy_sets(["KP20k"], setting.at_most(documents), setting.scratch)["KP20k"]
        lines = (
            line.replace("<digit>", "[digit]").partition(" <eos> ") for line in gold.read_text().splitlines()
        )
        texts, agreement = [(title, abstract) for title, _, abstract in lines], scored(setting, gold)
    corpus.write_papers(papers, texts)
    prompt = settings.get("prompt", "{title} {abstract}") if name != "tagger" else "{title} {abstract}"
    output_tokens = 0 if name == "tagger" else settings.get("max_output_tokens", OUTPUT_TOKENS)
    return Serving(setting, model, papers, prompt, settings["max_input_tokens"], output_tokens), agreement


def scored(setting: Setting, gold: Path) -> Agreement:
    def f1(folder: Path) -> float:
        scratch = Path(tempfile.mkdtemp(dir=setting.scratch))
        (scratch / "phrases.txt").write_text("".join(f"{text}\n" for text in outputs(folder)))
        flags: process.Command = ["--gold", gold, "--predictions", scratch / "phrases.txt"]
        process.run([setting.binary, "run", "eval", *flags, "--output", scratch / "scores"])
        return quality.f1(scratch / "scores", cut="@M")

    return lambda ours, peer: f"present F1@M on KP20k: {f1(ours):.1f} / {f1(peer):.1f}"
