"""Makes tiny, seeded checkpoints with transformers, a folder for each under OUT.

    fixtures.py OUT

Each folder has an answers.json: what transformers writes for some prompts.
"keyphrases" has learned the invented, model-labelled papers of papers.json;
the others have random weights, large enough to give varied outputs.
"""

import io
import json
import random
import re
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import sentencepiece
import torch
import transformers
from reference import answers, load
from safetensors.torch import load_file, save_file
from tokenizers import Tokenizer, decoders, models, pre_tokenizers, processors, trainers

PAPERS = json.loads(Path(__file__).with_name("papers.json").read_text())
TEXTS = [text for paper in PAPERS for text in paper.values()]
WORDS = " ".join(TEXTS).split()
OUTPUT_TOKENS = 40

Encode = Callable[[str], list[int]]


def byte_bpe(folder: Path) -> tuple[Encode, int]:
    """Saves a tokenizer of BART's kind."""
    t = Tokenizer(models.BPE())
    t.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False)
    t.decoder = decoders.ByteLevel()
    t.post_processor = processors.RobertaProcessing(("</s>", 2), ("<s>", 0))
    trainer = trainers.BpeTrainer(
        vocab_size=480,
        special_tokens=["<s>", "<pad>", "</s>", "<unk>", "<mask>"],
        initial_alphabet=pre_tokenizers.ByteLevel.alphabet(),
        show_progress=False,
    )
    t.train_from_iterator(TEXTS, trainer)
    t.save(str(folder / "tokenizer.json"))
    return lambda text: t.encode(text).ids, t.get_vocab_size()


def unigram(folder: Path) -> tuple[Encode, int]:
    """Saves a tokenizer of T5's kind. Like T5's, it has fewer tokens than the model."""
    pieces = [("<pad>", 0.0), ("</s>", 0.0), ("<unk>", 0.0)]
    pieces += [("▁" + word, -5.0) for word in sorted(set(WORDS))]
    pieces += [(letter, -8.0) for letter in sorted(set("".join(WORDS) + "▁<>/"))]
    t = Tokenizer(models.Unigram(pieces, unk_id=2))
    t.add_special_tokens(["<pad>", "</s>", "<unk>"])
    t.pre_tokenizer = pre_tokenizers.Metaspace()
    t.decoder = decoders.Metaspace()
    t.post_processor = processors.TemplateProcessing("$A </s>", special_tokens=[("</s>", 1)])
    t.save(str(folder / "tokenizer.json"))
    return lambda text: t.encode(text).ids, t.get_vocab_size() + 5


def scibart_pieces(folder: Path) -> tuple[Encode, int]:
    """Saves a bare SentencePiece model, whose ids SciBART shifts by one."""
    model = io.BytesIO()
    sentencepiece.SentencePieceTrainer.train(
        sentence_iterator=iter(TEXTS),
        model_writer=model,
        model_type="bpe",
        vocab_size=200,
        character_coverage=1.0,
        minloglevel=2,
    )
    (folder / "sentencepiece.bpe.model").write_bytes(model.getvalue())
    (folder / "tokenizer_config.json").write_text('{"tokenizer_class": "SciBartTokenizer"}')
    sp = sentencepiece.SentencePieceProcessor(model_proto=model.getvalue())
    return lambda text: [2, *(i + 1 if i else 0 for i in sp.encode(text)), 3], 202


def bart(vocab: int, **changes: Any) -> Any:
    sizes = {
        "d_model": 32,
        "encoder_layers": 2,
        "decoder_layers": 3,
        "encoder_attention_heads": 2,
        "decoder_attention_heads": 4,
        "encoder_ffn_dim": 48,
        "decoder_ffn_dim": 40,
        "dropout": 0.0,
    }
    return transformers.BartForConditionalGeneration(
        transformers.BartConfig(vocab_size=vocab, **(sizes | changes))
    )


def t5(vocab: int, **changes: Any) -> Any:
    sizes = {"d_model": 32, "d_kv": 8, "num_heads": 3, "d_ff": 48, "num_layers": 3, "num_decoder_layers": 2}
    return transformers.T5ForConditionalGeneration(
        transformers.T5Config(vocab_size=vocab, decoder_start_token_id=0, **(sizes | changes))
    )


def scramble(model: Any) -> Any:
    """Gives every weight a part in the output: fresh models have zero biases and write one token."""
    for name, weight in sorted(model.state_dict().items()):
        if "norm" in name and name.endswith("weight"):
            weight.normal_(1, 0.2)
        elif weight.dim() == 1:
            weight.normal_(0, 0.1)
        else:
            weight.normal_(0, 1.5 if "relative_attention" in name else 0.3)
    return model


def edit(path: Path, *removed: str, **added: Any) -> None:
    values = json.loads(path.read_text()) | added
    path.write_text(json.dumps({key: value for key, value in values.items() if key not in removed}))


def save(model: Any, folder: Path, shard: str = "1GB", **generation: Any) -> None:
    """Saves a model that grows keener to stop, so that its outputs differ in length."""
    model.save_pretrained(folder, max_shard_size=shard)
    settings = {"max_new_tokens": OUTPUT_TOKENS, "exponential_decay_length_penalty": [4, 1.02]}
    edit(folder / "generation_config.json", "_from_model_config", **(settings | generation))


def make_bart(folder: Path) -> Encode:
    encode, vocab = byte_bpe(folder)
    save(scramble(bart(vocab)), folder, forced_bos_token_id=0, no_repeat_ngram_size=3, min_length=9)
    return encode


def make_bart_rules(folder: Path) -> Encode:
    """Uses the rarer generation settings. Biases push the model towards what the bans forbid."""
    encode, vocab = byte_bpe(folder)
    model = scramble(bart(vocab, scale_embedding=True, activation_function="relu", tie_word_embeddings=False))
    start, second_end = 2, 90
    copied = encode(prompts()[-1])[1:3]
    tempting = [[[start, token], 30.0] for token in (second_end, 91, 92, 93)]
    save(
        model,
        folder,
        eos_token_id=[2, second_end],
        min_new_tokens=3,
        min_length=20,
        exponential_decay_length_penalty=[4, 1.12],
        repetition_penalty=1.3,
        encoder_repetition_penalty=1.4,
        encoder_no_repeat_ngram_size=2,
        suppress_tokens=[91],
        begin_suppress_tokens=[92],
        bad_words_ids=[[2], [start, 93], copied[::-1]],
        sequence_bias=[*tempting, [[second_end], 2.5], [copied[:1], 5.0], [copied, 20.0]],
    )
    return encode


def make_bart_old(folder: Path) -> Encode:
    """Is laid out as facebook/bart-base: a bare BartModel, its generation settings in config.json."""
    encode, vocab = byte_bpe(folder)
    model = bart(vocab, encoder_attention_heads=8, decoder_attention_heads=8, activation_function="silu")
    scramble(model).model.to(torch.float16).save_pretrained(folder)
    edit(folder / "config.json", max_length=25, no_repeat_ngram_size=2, forced_bos_token_id=0, num_beams=4)
    return encode


def make_scibart(folder: Path) -> Encode:
    encode, vocab = scibart_pieces(folder)
    marks = {"bos_token_id": 2, "eos_token_id": 3, "decoder_start_token_id": 3, "forced_eos_token_id": 3}
    save(scramble(bart(vocab, **marks)), folder, shard="20KB", repetition_penalty=1.5)
    return encode


def make_t5(folder: Path) -> Encode:
    encode, vocab = unigram(folder)
    model = scramble(t5(vocab))
    model.decoder.final_layer_norm.weight.data *= 6  # a tied T5 scales its logits down by about as much
    save(model, folder, repetition_penalty=2.0)
    return encode


def make_flan(folder: Path) -> Encode:
    """Is laid out as google/flan-t5-small: gated, with an output layer of its own."""
    encode, vocab = unigram(folder)
    save(scramble(t5(vocab, feed_forward_proj="gated-gelu", d_kv=6)), folder)
    edit(folder / "config.json", "scale_decoder_outputs", "dense_act_fn", tie_word_embeddings=False)
    weights = load_file(folder / "model.safetensors") | {"lm_head.weight": torch.randn(vocab, 32) * 0.3}
    save_file(weights, folder / "model.safetensors", {"format": "pt"})
    return encode


def make_flan_resaved(folder: Path) -> Encode:
    """Is the same as transformers 5 saves it again, here in bfloat16 and in shards."""
    encode, _ = unigram(folder)
    save(load(str(folder.with_name("flan"))).to(torch.bfloat16), folder, shard="20KB")
    return encode


def make_keyphrases(folder: Path) -> Encode:
    encode, vocab = byte_bpe(folder)
    model = bart(vocab, d_model=64, encoder_layers=1, decoder_layers=1, init_std=0.1)
    sources = [encode(f"{kp20k(p['title'])} . [sep] {kp20k(p['abstract'])}") for p in PAPERS]
    targets = [encode(p["target"]) for p in PAPERS]
    ids, labels = pad(sources, 1), pad(targets, -100)
    optimiser = torch.optim.Adam(model.parameters(), lr=4e-3)
    for _ in range(150):
        optimiser.zero_grad()
        model(input_ids=ids, attention_mask=ids != 1, labels=labels).loss.backward()
        optimiser.step()
    save(model, folder, exponential_decay_length_penalty=None, max_new_tokens=64)
    settings = {"version": 1, "prompt": "{title} [sep] {abstract}", "normalise": "kp20k", "separator": " ; "}
    (folder / "pipeline.json").write_text(json.dumps(settings))
    return encode


def kp20k(text: str) -> str:
    """Normalises the plain sentences of papers.json as the benchmarks do."""
    return " ".join("[digit]" if w.isdigit() else w for w in re.findall(r"\w+|[.,()%]", text.lower()))


def pad(rows: list[list[int]], filler: int) -> torch.Tensor:
    return torch.nn.utils.rnn.pad_sequence(list(map(torch.tensor, rows)), True, filler)


def prompts() -> list[str]:
    """Returns more prompts than a batch has rows, some long enough to leave room for few rows."""
    rng = random.Random(1)
    return [" ".join(rng.choices(WORDS, k=n)) for n in [*range(1, 71, 2), 120, 200, 300]]


MAKERS = {
    "bart": make_bart,
    "bart-rules": make_bart_rules,
    "bart-old": make_bart_old,
    "scibart": make_scibart,
    "t5": make_t5,
    "flan": make_flan,
    "flan-resaved": make_flan_resaved,
    "keyphrases": make_keyphrases,
}


def main() -> None:
    torch.set_num_threads(1)
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    for seed, (name, make) in enumerate(MAKERS.items()):
        torch.manual_seed(seed)
        folder = Path(sys.argv[1], name)
        folder.mkdir(parents=True)
        encode = make(folder)
        # Padding would count as source text for the rules that look at the source.
        batch = 1 if name == "bart-rules" else 12
        results = answers(load(str(folder)), list(map(encode, prompts())), batch)
        for result, prompt in zip(results, prompts(), strict=True):
            result["prompt"] = prompt
        (folder / "answers.json").write_text(json.dumps(results))


if __name__ == "__main__":
    main()
