"""Prints PyTorch's own predictions: predict.py TEXTS.json FOLDER...

Each text is a title and an abstract, normalised already. The folders are loaded
as any user of transformers would, and only the CRF comes from the trainer.
"""

import json
import sys
from pathlib import Path

import torch
import transformers as hf
from safetensors.torch import load_file

sys.path.append(str(Path(__file__).parents[3] / "train/internal/trainer/python"))
from pipeline_trainer.crf import CRF  # noqa: E402


def seq2seq(folder, tokenizer, settings):
    model = hf.AutoModelForSeq2SeqLM.from_pretrained(folder)

    def predict(title, abstract):
        ids = tokenizer(
            settings["prompt"].format(title=title, abstract=abstract), return_tensors="pt"
        ).input_ids
        return tokenizer.decode(model.generate(ids)[0], skip_special_tokens=True).split(";")

    return predict


def masked(folder, tokenizer, settings):
    model = hf.AutoModelForMaskedLM.from_pretrained(folder)

    def predict(title, abstract):
        source, target = tokenizer(settings["prompt"].format(title=title, abstract=abstract)).input_ids, []
        while len(target) < settings["max_output_tokens"] and source[-1] not in target:
            ids = torch.tensor([[*source, *target, tokenizer.mask_token_id]])
            sees = torch.ones(ids.shape[1], ids.shape[1]).tril()
            sees[:, : len(source)] = 1
            segments = (torch.arange(ids.shape[1]) >= len(source)).long() * (model.config.type_vocab_size > 1)
            logits = model(ids, token_type_ids=segments[None], attention_mask=sees.log()[None, None]).logits
            target.append(int(logits[0, -1].argmax()))
        return tokenizer.decode(target, skip_special_tokens=True).split(";")

    return predict


def tagger(folder, tokenizer, _):
    config = hf.AutoConfig.from_pretrained(folder)
    if config.model_type == "bart":
        weights, encoder = load_file(folder / "model.safetensors"), hf.BartModel(config).eval().encoder
        encoder.load_state_dict({name: weights[f"model.encoder.{name}"] for name in encoder.state_dict()})

        def model(ids):
            return [encoder(ids)[0] @ weights["classifier.weight"].T + weights["classifier.bias"]]
    else:
        model = hf.AutoModelForTokenClassification.from_pretrained(folder)
    crf = CRF(3)  # all zeros, it takes each word's best tag
    if (folder / "crf.safetensors").exists():
        crf.load_state_dict(load_file(folder / "crf.safetensors"))

    def predict(title, abstract):
        words = f"{title} {abstract}".split()
        encoded = tokenizer(words, is_split_into_words=True, return_tensors="pt")
        firsts = [encoded.word_ids().index(word) for word in range(len(words))]
        tags = crf.best(model(encoded.input_ids)[0][:, firsts], torch.ones(1, len(words), dtype=torch.bool))
        text, before = "", "O"
        for word, tag in zip(words, (config.id2label[tag] for tag in tags[0].tolist()), strict=True):
            text += "" if tag == "O" else f" {word}" if tag == "I" and before != "O" else f";{word}"
            before = tag
        return text.split(";")

    return predict


def predictions(folder, texts):
    settings = json.loads((folder / "pipeline.json").read_text())
    family = {"seq2seq": seq2seq, "masked": masked, "tagger": tagger}[settings["family"]]
    predict = family(folder, hf.AutoTokenizer.from_pretrained(folder), settings)
    return [list(dict.fromkeys(filter(None, map(str.strip, predict(*text))))) for text in texts]


with torch.no_grad():
    texts = json.loads(Path(sys.argv[1]).read_text())
    json.dump({Path(name).name: predictions(Path(name), texts) for name in sys.argv[2:]}, sys.stdout)
