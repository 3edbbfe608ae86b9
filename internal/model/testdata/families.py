"""Makes tiny, seeded checkpoints of the families built on encoders, as fixtures.py does for BART and T5.

    families.py OUT

Each folder's answers.json has what PyTorch makes of some prompts, with no cache and no window.
"""

import json
import sys
from functools import partial
from pathlib import Path
from typing import Any

import torch
import transformers
from fixtures import WORDS, Encode, bart, byte_bpe, prompts, save, scramble, t5, unigram
from pickles import make_pickled
from reference import answers, load
from safetensors.torch import save_file
from tokenizers import BertWordPieceTokenizer, Tokenizer

Answers = list[dict[str, Any]]
SIZES = {"hidden_size": 32, "num_hidden_layers": 2, "num_attention_heads": 4, "intermediate_size": 48}
TAGS = ["O", "B", "I"]


def word_pieces(folder: Path) -> tuple[Encode, int]:
    """Saves a bare vocab.txt that has the short words whole and spells out the others."""
    letters = sorted(set("".join(WORDS).lower()) | set("[]+;"))
    short = sorted({w.lower() for w in WORDS if w.isalpha() and 1 < len(w) < 9})
    pieces = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *letters, *("##" + c for c in letters), *short]
    (folder / "vocab.txt").write_text("\n".join(pieces) + "\n")
    t = BertWordPieceTokenizer(str(folder / "vocab.txt"))
    return lambda text: t.encode(text).ids, len(pieces)


def configure(kind: str, vocab: int, **changes: Any) -> Any:
    if kind == "roberta":
        changes = {"max_position_embeddings": 514, "type_vocab_size": 1, "layer_norm_eps": 1e-5} | changes
    if kind == "distilbert":
        return transformers.DistilBertConfig(vocab_size=vocab, dim=32, n_layers=2, n_heads=4, hidden_dim=48)
    return transformers.AutoConfig.for_model(kind, vocab_size=vocab, **(SIZES | changes))


def shake(model: Any) -> Any:
    """Is scramble for BERT's names. The weights are rounded to values that every float type has."""
    for name, weight in scramble(model).state_dict().items():
        if name.endswith("LayerNorm.weight"):
            weight.normal_(1, 0.2)
        elif name.endswith(("output.dense.weight", "out_lin.weight", "lin2.weight")) and "cross" not in name:
            weight.mul_(0.25)  # or all tokens would come out alike
        elif name.endswith("token_type_embeddings.weight"):
            weight.mul_(0.4)
        weight.mul_(64).round_().clamp_(-255, 255).div_(64)
    return model.eval()


def vocabulary(kind: str, folder: Path) -> tuple[Encode, int]:
    return {"roberta": byte_bpe, "bart": byte_bpe, "t5": unigram}.get(kind, word_pieces)(folder)


def split_words(folder: Path) -> list[tuple[str, Any]]:
    """Returns each prompt, cut to fit one window, with its encoding as split words."""
    if (folder / "vocab.txt").exists():
        t, space = BertWordPieceTokenizer(str(folder / "vocab.txt")), ""
    else:
        t = Tokenizer.from_file(str(folder / "tokenizer.json"))
        space = " " if "Ġ" in t.get_vocab() else ""
    found = []
    for prompt in prompts() + WORDS[:40]:
        words = prompt.split()
        while len(encoded := t.encode([space + w for w in words], is_pretokenized=True)) > 512:
            words.pop()
        found.append((" ".join(words), encoded))
    return found


def make_encoder(kind: str, folder: Path) -> Answers:
    """BERT is laid out as bert-base-uncased: under "bert.", with gamma and beta. The others are bare."""
    config = configure(kind, vocabulary(kind, folder)[1])
    model = shake(transformers.AutoModel.from_config(config))
    model.save_pretrained(folder)
    if kind == "bert":
        weights = {
            "bert." + name.replace("Norm.weight", "Norm.gamma").replace("Norm.bias", "Norm.beta"): weight
            for name, weight in model.state_dict().items()
        }
        save_file(weights, folder / "model.safetensors")
    return [
        {"text": text, "rows": model(torch.tensor([e.ids]))[0][0].tolist(), "words": e.word_ids}
        for text, e in split_words(folder)
    ]


def make_tagger(kind: str, names: list[str], crf: bool, folder: Path) -> Answers:
    vocab = vocabulary(kind, folder)[1]
    config = (
        {"bart": bart, "t5": t5}[kind](vocab).config if kind in ("bart", "t5") else configure(kind, vocab)
    )
    config.id2label, config.label2id = dict(enumerate(names)), {name: i for i, name in enumerate(names)}
    if kind == "bart":  # transformers has no such class
        encoder = shake(transformers.BartModel(config).encoder)
        head = shake(torch.nn.Linear(config.d_model, 3))
        config.architectures = ["BartForTokenClassification"]
        config.save_pretrained(folder)
        weights = encoder.state_dict(prefix="model.encoder.") | head.state_dict(prefix="classifier.")
        save_file(weights, folder / "model.safetensors")
    else:
        model = shake(transformers.AutoModelForTokenClassification.from_config(config))
        model.save_pretrained(folder)

    chain = {"start": torch.randn(3), "end": torch.randn(3), "transitions": torch.randn(3, 3)}
    order = [[name[0] for name in names].index(tag) for tag in TAGS]
    chain["transitions"][order[0], order[2]] = -torch.inf
    if crf:
        save_file(chain, folder / "crf.safetensors")
    results = []
    for text, e in split_words(folder):
        ids = torch.tensor([e.ids])
        logits = head(encoder(ids)[0]) if kind == "bart" else model(ids).logits
        emissions = logits[0, [e.word_ids.index(word) for word in range(len(text.split()))]]
        best, chances = emissions.argmax(-1), emissions.softmax(-1)
        if crf:
            best = path_gradient(emissions, chain, torch.amax).argmax(-1)
            chances = path_gradient(emissions, chain, torch.logsumexp)
        tags = [order.index(label) for label in best.tolist()]
        results.append({"text": text, "tags": tags, "probabilities": chances[:, order].tolist()})
    return results


@torch.enable_grad()
def path_gradient(emissions: torch.Tensor, chain: dict[str, torch.Tensor], over: Any) -> torch.Tensor:
    """The gradient of the best path's score marks it; that of all paths' log-sum is the marginals."""
    emissions = emissions.double().requires_grad_()
    scores = chain["start"] + emissions[0]
    for emission in emissions[1:]:
        scores = over(scores[:, None] + chain["transitions"], 0) + emission
    return torch.autograd.grad(over(scores + chain["end"], 0), emissions)[0]


def make_pair(kind: str, folder: Path) -> Answers:
    """The halves differ in depth and heads, and RoBERTa's in width too."""
    encode, vocab = vocabulary(kind, folder)
    width = 24 if kind == "roberta" else 32
    config = transformers.EncoderDecoderConfig.from_encoder_decoder_configs(
        configure(kind, vocab, num_hidden_layers=1, num_attention_heads=2),
        configure(kind, vocab, num_hidden_layers=3, hidden_size=width),
    )
    start, end = encode("")
    config.pad_token_id = pad = config.encoder.pad_token_id
    settings = {"decoder_start_token_id": start, "eos_token_id": end, "pad_token_id": pad}
    settings["exponential_decay_length_penalty"] = [4, 1.1]
    model = shake(transformers.EncoderDecoderModel(config))
    # RoBERTa gives no position to padding, which only random weights would write.
    save(model, folder, suppress_tokens=[pad], repetition_penalty=1.5, **settings)
    sources = [cut(encode(prompt), 512) for prompt in prompts()]
    return with_prompts(answers(load(str(folder)), sources, 12))


def make_masked(kind: str, folder: Path) -> Answers:
    encode, vocab = vocabulary(kind, folder)
    model = shake(transformers.AutoModelForMaskedLM.from_config(configure(kind, vocab)))
    end, mask = encode("")[1], 4
    (model.lm_head if kind == "roberta" else model.cls.predictions).bias[end] = 1.5  # so that lengths differ
    model.save_pretrained(folder)
    (folder / "pipeline.json").write_text('{"version": 2, "family": "masked"}')
    return with_prompts([fill_masks(model, cut(encode(prompt), 464), mask, end) for prompt in prompts()])


def fill_masks(model: Any, source: list[int], mask: int, end: int) -> dict[str, Any]:
    tokens: list[int] = []
    log_probs, margin = [], 1.0
    offset = 2 if model.config.model_type == "roberta" else 0
    while len(tokens) < 48 and end not in tokens:
        at = torch.arange(len(source) + len(tokens) + 1)
        sees = (at[None] < len(source)) | (at[None] <= at[:, None])
        logits = model(
            input_ids=torch.tensor([[*source, *tokens, mask]]),
            attention_mask=torch.where(sees, 0.0, -torch.inf)[None, None],
            token_type_ids=(at[None] >= len(source)) * min(1, model.config.type_vocab_size - 1),
            position_ids=at[None] + offset,
        ).logits[0, -1]
        best = logits.log_softmax(-1).topk(2)
        tokens.append(int(best.indices[0]))
        log_probs.append(float(best.values[0]))
        margin = min(margin, float(best.values[0] - best.values[1]))
    return {"source": source, "tokens": tokens, "log_probs": log_probs, "margin": margin}


def cut(ids: list[int], limit: int) -> list[int]:
    return ids[:-1][: limit - 1] + ids[-1:]


def with_prompts(results: Answers) -> Answers:
    return [result | {"prompt": prompt} for result, prompt in zip(results, prompts(), strict=True)]


MAKERS = {
    "encoder-bert": partial(make_encoder, "bert"),
    "encoder-roberta": partial(make_encoder, "roberta"),
    "encoder-distilbert": partial(make_encoder, "distilbert"),
    "tagger-bert": partial(make_tagger, "bert", TAGS, False),
    "tagger-bert-crf": partial(make_tagger, "bert", TAGS, True),
    "tagger-roberta-crf": partial(make_tagger, "roberta", ["B-KEY", "I-KEY", "O"], True),
    "tagger-distilbert": partial(make_tagger, "distilbert", ["B-KEY", "I-KEY", "O"], False),
    "tagger-bart": partial(make_tagger, "bart", TAGS, False),
    "tagger-t5-crf": partial(make_tagger, "t5", TAGS, True),
    "pair-bert": partial(make_pair, "bert"),
    "pair-roberta": partial(make_pair, "roberta"),
    "masked-bert": partial(make_masked, "bert"),
    "masked-roberta": partial(make_masked, "roberta"),
}


@torch.no_grad()
def main() -> None:
    torch.set_num_threads(1)
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    out = Path(sys.argv[1])
    for seed, (name, make) in enumerate(MAKERS.items()):
        torch.manual_seed(seed)
        (out / name).mkdir(parents=True)
        (out / name / "answers.json").write_text(json.dumps(make(out / name)))
    make_pickled(transformers.AutoModelForMaskedLM.from_pretrained(out / "masked-bert"), out / "pickled")


if __name__ == "__main__":
    main()
