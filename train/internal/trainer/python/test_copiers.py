import itertools
import random
import unittest
from types import SimpleNamespace

import torch
from pipeline_trainer.copiers import make_copier
from pipeline_trainer.feed import MicroBatch
from pipeline_trainer.pointer import Source

UNKNOWN, START, END, SEPARATOR, NULL, SIZE = 1, 2, 3, 4, 5, 20
ARCHITECTURES = ["catseq", "exhird", "copy-transformer", "settrans"]


def learner(architecture, size=SIZE, **settings):
    small = dict(
        embedding=8, width=16, encoder_layers=2, decoder_layers=2, heads=2, feed_forward=16, dropout=0.0
    )
    codes = dict(max_phrases=8, assign_steps=2, null_present=0.2, null_absent=0.1)
    recipe = SimpleNamespace(**small | codes | settings, architecture=architecture)
    marks = SimpleNamespace(size=size, unknown=UNKNOWN, decoder_start=START, null=NULL)
    torch.manual_seed(0)
    return make_copier(SimpleNamespace(recipe=recipe, marks=marks, weights=str))


def batch(*rows):
    """Each row is a source and its slots, as the feed lays them out. An empty slot has no phrase."""
    columns = []
    for source, slots in rows:
        labels = [phrase + [SEPARATOR] if phrase else [NULL] for phrase in slots]
        columns.append(
            {
                "input_ids": [i if i < SIZE else UNKNOWN for i in source],
                "attention_mask": [1] * len(source),
                "copy_ids": source,
                "decoder_input_ids": [i if i < SIZE else UNKNOWN for p in slots for i in [START, *p]],
                "slot_ids": [slot for slot, p in enumerate(labels) for _ in p],
                "position_ids": [at for p in labels for at in range(len(p))],
                "labels": sum(labels, []),
            }
        )
    padded = {
        name: torch.nn.utils.rnn.pad_sequence(
            [torch.tensor(row[name]) for row in columns], True, -100 if name == "labels" else 0
        ).numpy()
        for name in columns[0]
    }
    return MicroBatch.of(0, padded).on("cpu")


SOURCE = [8, 20, 9, 10, 21, 20, END]
PRESENT, ABSENT = [[8, 20, 9], [9, 10, 21], [21], []], [[11, 12, 13], [12, 14], [], []]


class Copiers(unittest.TestCase):
    @torch.no_grad()
    def test_the_set_loss_ignores_the_order_of_the_gold(self):
        model, rng = learner("settrans"), random.Random(0)
        orders = [list(p) + rng.sample(ABSENT, 4) for p in itertools.permutations(PRESENT)]
        losses = [float(model(batch((SOURCE, slots)))) for slots in orders]
        self.assertLess(max(losses) - min(losses), 1e-4)

        model.assign = lambda *_: torch.arange(8)[None]
        losses = [float(model(batch((SOURCE, slots)))) for slots in orders]
        self.assertGreater(max(losses) - min(losses), 1e-2, "without the assignment, order should matter")

    @torch.no_grad()
    def test_each_half_gets_its_best_assignment(self):
        model, slots = learner("settrans"), PRESENT + ABSENT
        tensors, network = batch((SOURCE, slots)), model.network
        source, gains = model.encode(tensors), torch.zeros(8, 8)
        for code in range(8):
            tokens = torch.tensor([[START]])
            for step in range(2):
                steps = network.decode_set(source, tokens, torch.arange(step + 1)[None], tokens * 0 + code)
                chances = network.probabilities(steps, tensors["copy_ids"])[0, -1]
                gains[:, code] += torch.tensor([chances[[*p, SEPARATOR][step]] if p else 0 for p in slots])
                best = int(chances.argmax())
                tokens = torch.tensor([[START, best if best < SIZE else UNKNOWN]])
        codes = model.assign(tensors, source)[0].tolist()
        for half in list(range(4)), list(range(4, 8)):
            self.assertEqual(sorted(codes[slot] for slot in half), half)
            most = max(float(gains[half, list(order)].sum()) for order in itertools.permutations(half))
            self.assertAlmostEqual(sum(float(gains[slot, codes[slot]]) for slot in half), most, places=6)

    @torch.no_grad()
    def test_the_null_loss_is_scaled_in_each_half(self):
        def loss(present, absent, slots):
            return float(
                learner("settrans", null_present=present, null_absent=absent)(batch((SOURCE, slots)))
            )

        nothing, only_present = [[]] * 8, [[8], [9], [10], [20]] + [[]] * 4
        self.assertAlmostEqual(
            loss(0.2, 0.1, nothing), 0.2 * loss(1, 0, nothing) + 0.1 * loss(0, 1, nothing), places=4
        )
        self.assertEqual(loss(0.2, 0.1, only_present), loss(1, 0.1, only_present))
        self.assertLess(loss(0.2, 0.1, only_present), loss(0.2, 1, only_present))

    @torch.no_grad()
    def test_the_loss_is_that_of_the_mixed_distribution_and_ignores_padding(self):
        rows = (SOURCE, PRESENT + ABSENT), ([20, END], [[20, UNKNOWN]] + [[]] * 7)
        for architecture in ARCHITECTURES:
            model, tensors = learner(architecture), batch(rows[0])
            self.assertAlmostEqual(
                float(model(batch(*rows))), sum(float(model(batch(row))) for row in rows), places=3
            )
            steps = model.network.decode(model.encode(tensors), tensors["decoder_input_ids"])
            chances = model.network.probabilities(steps, tensors["copy_ids"])[0]
            torch.testing.assert_close(chances.sum(1), torch.ones(len(chances)))
            torch.testing.assert_close(
                model.network.losses(steps, tensors),
                -chances.gather(1, tensors["labels"].T)[:, 0].log(),
            )

    def test_every_weight_gets_a_gradient(self):
        """A process may get a batch that has no labels."""
        for architecture, labelled, bf16 in itertools.product(ARCHITECTURES, [True, False], [True, False]):
            model, tensors = learner(architecture, dropout=0.1), batch((SOURCE, PRESENT + ABSENT))
            if not labelled:
                tensors["labels"].fill_(-100)
                tensors["labelled"] = tensors["labelled"][:0]
            with torch.autocast("cpu", torch.bfloat16, enabled=bf16):
                loss = model(tensors)
            loss.backward()
            for name, parameter in model.named_parameters():
                self.assertTrue(
                    parameter.grad is not None and parameter.grad.isfinite().all(), (architecture, name)
                )
            self.assertEqual(bool(model.network.output.weight.grad.any()), labelled)

    @torch.no_grad()
    def test_a_phrase_rescales_the_attention_of_its_words(self):
        network, memory = learner("exhird").network, torch.randn(1, 5, 16)
        source = Source(memory, torch.ones(1, 5, dtype=torch.bool))
        phrase, fed, wanted = network.first_state(source), torch.zeros(1, 16), []
        for tokens in [START, 6, 9], [START, 7]:
            word = phrase = network.phrase_cell(fed, phrase)
            fed, scale = torch.zeros(1, 16), (network.phrase_query(phrase) @ memory[0].T).softmax(1)
            for token in tokens:
                word = network.word_cell(torch.cat([network.embedding.weight[None, token], fed], 1), word)
                attention = (network.word_query(word) @ memory[0].T).softmax(1) * scale
                wanted.append(attention / attention.sum())
                fed = network.merge(torch.cat([wanted[-1] @ memory[0], word], 1)).tanh()
        steps = network.decode(source, torch.tensor([[START, 6, 9, START, 7]]))
        torch.testing.assert_close(steps.attention[0].exp(), torch.cat(wanted))
