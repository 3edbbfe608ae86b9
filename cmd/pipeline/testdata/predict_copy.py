"""Prints PyTorch's own predictions for the generators that copy: predict_copy.py TEXTS.json FOLDER...

Each text is a title and an abstract, normalised already. Only the layers are the trainer's. A paper is
decoded alone, and from its start at every step. Beside each folder it saves, and predicts with, a
copy named FOLDER-wild whose weights are random, and which so runs into every rule and limit.
"""

import json
import math
import shutil
import sys
from pathlib import Path
from types import SimpleNamespace

import torch
from safetensors.torch import load_file, save_file

sys.path.append(str(Path(__file__).parents[3] / "train/internal/trainer/python"))
from pipeline_trainer.recurrent import CatSeq, ExHiRD  # noqa: E402
from pipeline_trainer.transformer import Transformer  # noqa: E402

UNKNOWN, START, END, SEPARATOR, NULL, PRESENT, ABSENT, FIRST = range(1, 9)


class Paper:
    def __init__(self, network, vocabulary, text):
        self.network, self.size, text = network, len(vocabulary), text.split()
        self.words = vocabulary + [word for word in dict.fromkeys(text) if word not in vocabulary[FIRST:]]
        self.ids = [self.words.index(word, FIRST) for word in text] + [END]
        self.source = network.encode(self.read(self.ids), torch.ones(1, len(self.ids), dtype=torch.bool))

    def read(self, ids):
        return torch.tensor([[i if i < self.size else UNKNOWN for i in ids]])

    def choose(self, tokens, marks, words=True, barred=(), code=None):
        """Returns the next token, the word that it writes or None, and its probability."""
        ids = self.read(tokens)
        if code is None:
            steps = self.network.decode(self.source, ids)
        else:
            steps = self.network.decode_set(self.source, ids, torch.arange(len(tokens))[None], ids * 0 + code)
        gate, attention = float(steps.gate[0, -1].sigmoid()), steps.attention[0, -1].exp().tolist()
        chances = (gate * self.network.output(steps.hidden[0, -1]).softmax(0)).tolist() + [0] * len(self.ids)
        for i, share in zip(self.ids, attention, strict=True):
            chances[i] += (1 - gate) * share
        allowed = [i for i in range(FIRST, len(self.words)) if words and self.words[i] not in barred]
        attended = [(share, i) for share, i in zip(attention, self.ids, strict=True) if i in allowed]
        token = max(marks + [UNKNOWN] * bool(attended) + allowed, key=chances.__getitem__)
        word = self.words[max(attended)[1] if token == UNKNOWN else token]
        return token, None if token in marks else word, chances[token]


def sequence(paper, _, limit):
    tokens, phrases = [START], [[]]
    while len(tokens) <= limit:
        token, word, chance = paper.choose(tokens, [END, SEPARATOR])
        tokens.append(token)
        if token == END:
            return phrases, False
        phrases[-1:] = [phrases[-1] + [(word, chance)]] if word else [phrases[-1], []]
    return phrases[:-1], True


def hierarchy(paper, config, _):
    tokens, phrases = [], []
    while True:
        tokens.append(START)
        tokens.append(paper.choose(tokens, [END] * bool(phrases) + [PRESENT, ABSENT], words=False)[0])
        if tokens[-1] == END or len(phrases) == config.max_phrases:
            return phrases, tokens[-1] != END
        firsts, phrase = [phrase[0][0] for phrase in reversed(phrases)][: config.exclusion_window], []
        while len(phrase) < config.max_phrase_words:
            marks, barred = ([SEPARATOR], []) if phrase else ([], firsts)
            token, word, chance = paper.choose(tokens, marks, barred=barred)
            if not word:
                break
            tokens.append(token)
            phrase.append((word, chance))
        phrases.append(phrase)


def codes(paper, config, _):
    phrases = []
    for code in range(config.max_phrases):
        tokens, phrase = [START], []
        while len(phrase) < config.max_phrase_words:
            token, word, chance = paper.choose(tokens, [SEPARATOR if phrase else NULL], code=code)
            if not word:
                break
            tokens.append(token)
            phrase.append((word, chance))
        phrases.append(phrase)
    return phrases, False


def predictions(folder, texts):
    config = SimpleNamespace(**json.loads((folder / "config.json").read_text()), dropout=0.0)
    settings = json.loads((folder / "pipeline.json").read_text())
    vocabulary = json.loads((folder / "words.json").read_text())["words"]
    make, more, decode = {
        "catseq": (CatSeq, [], sequence),
        "exhird": (ExHiRD, [START], hierarchy),
        "copy-transformer": (Transformer, [], sequence),
        "settrans": (Transformer, [config.max_phrases], codes),
    }[config.model_type]
    network = make(config, len(vocabulary), *more).eval()
    network.load_state_dict(load_file(folder / "model.safetensors"))
    for title, abstract in texts:
        paper = Paper(network, vocabulary, settings["prompt"].format(title=title, abstract=abstract))
        phrases, truncated = decode(paper, config, settings["max_output_tokens"])
        scored = [
            {"Text": " ".join(word for word, _ in p), "Score": math.prod(c for _, c in p) ** (1 / len(p))}
            for p in filter(None, phrases)
        ]
        yield {"Phrases": scored, "Truncated": truncated}


def make_wild(folder):
    wild = Path(shutil.copytree(folder, f"{folder}-wild"))
    torch.manual_seed(1)
    weights = load_file(wild / "model.safetensors")
    for name, tensor in sorted(weights.items()):
        if "norm" not in name:
            weights[name] = torch.randn_like(tensor) * (0.25 if tensor.ndim > 1 else 0.05)
    weights["output.weight"][FIRST:] *= 0.3  # which gives the marks and <unk> their turns
    weights["gate.bias"] += 1.5
    if "phrase_cell.bias_ih" in weights:
        weights["output.bias"][PRESENT] += 3
    save_file(weights, wild / "model.safetensors")
    return wild


with torch.no_grad():
    torch.set_num_threads(1)
    texts, folders = json.loads(Path(sys.argv[1]).read_text()), [Path(name) for name in sys.argv[2:]]
    folders += [make_wild(folder) for folder in folders]
    json.dump({folder.name: list(predictions(folder, texts)) for folder in folders}, sys.stdout)
