import itertools
import tempfile
import unittest
from pathlib import Path
from types import SimpleNamespace

import torch
from pipeline_trainer.checkpoints import Checkpoints, Progress
from pipeline_trainer.crf import CRF
from pipeline_trainer.cutoff import Tagged, best_shift
from pipeline_trainer.optimizer import learning_rate
from pipeline_trainer.parent import TrainingError


class Parts(unittest.TestCase):
    @torch.no_grad()
    def test_crf_agrees_with_trying_every_path(self):
        torch.manual_seed(0)
        crf, lengths = CRF(3), [5, 4, 3, 2, 1, 0]
        for parameter in crf.parameters():
            parameter.normal_()
        emissions, tags = torch.randn(6, 5, 3), torch.randint(3, (6, 5))
        real = torch.arange(5) < torch.tensor(lengths)[:, None]
        loss = 0.0
        for row, length in enumerate(lengths[:-1]):
            scores = {
                path: crf.start[path[0]]
                + crf.end[path[-1]]
                + sum(emissions[row, i, tag] for i, tag in enumerate(path))
                + sum(crf.transitions[pair] for pair in itertools.pairwise(path))
                for path in itertools.product(range(3), repeat=length)
            }
            loss += (
                torch.stack(list(scores.values())).logsumexp(0) - scores[tuple(tags[row, :length].tolist())]
            )
            self.assertEqual(
                tuple(crf.best(emissions, real)[row, :length].tolist()), max(scores, key=scores.get)
            )
        self.assertAlmostEqual(float(crf(emissions, tags, real)), float(loss), places=4)
        self.assertAlmostEqual(
            float(crf(emissions[4:, :1], tags[4:, :1], real[4:, :1])),
            float(crf(emissions[4:], tags[4:], real[4:])),
            places=4,
        )

    def test_cutoff_finds_the_phrases_of_a_timid_tagger(self):
        batch = {
            "input_ids": torch.tensor([[1, 10, 11, 12, 13, 2, 0]]),
            "attention_mask": torch.tensor([[1, 1, 1, 1, 1, 1, 0]]),
            "labels": torch.tensor([[-100, 1, -100, 2, 0, -100, -100]]),
        }
        emissions = torch.tensor([[[1.1, 0, -9], [0.6, -9, 0], [1.6, 0, -9]]])
        tagged = Tagged.of(batch, emissions, torch.tensor([[1, 2, 0]]), torch.ones(1, 3, dtype=torch.bool))
        self.assertEqual(tagged.gold, [{(10, 11, 12)}])
        self.assertEqual(best_shift([tagged], lambda scores, _: scores.argmax(2)), -1.25)

    def test_schedules(self):
        for schedule, want in {
            "linear": [2, 4, 4, 3, 2, 1],
            "polynomial": [2, 4, 4, 2.25, 1, 0.25],
            "constant": [2, 4, 4, 4, 4, 4],
        }.items():
            recipe = SimpleNamespace(learning_rate=4, warmup_steps=2, schedule=schedule, power=2)
            self.assertEqual([learning_rate(recipe, done, 6) for done in range(6)], want)

    def test_halving_counts_the_validations_without_a_new_least_loss(self):
        recipe = SimpleNamespace(learning_rate=4, warmup_steps=0, schedule="halving")
        progress = Progress(valid_loss={1: 3.0, 2: 3.5, 3: 3.2, 4: 2.0, 5: 2.0, 6: 1.0})
        self.assertEqual(learning_rate(recipe, 6, 9, progress.setbacks), 0.5)
        self.assertEqual(learning_rate(recipe, 0, 9, Progress().setbacks), 4)
        progress.forget_losses()
        self.assertEqual((progress.setbacks, progress.valid_loss), (3, {}))

    def test_checkpoints_keep_the_best_and_notice_damage(self):
        with tempfile.TemporaryDirectory() as name:
            folder, progress = Path(name), Progress()
            checkpoints = Checkpoints(folder)
            for progress.step, loss in enumerate([3.0, 1.0, 2.0], 1):
                progress.valid_loss[progress.step] = loss
                weights = torch.full([10_000], loss)
                checkpoints.save(progress, {"w": weights}, {}, lambda: None)
                weights.zero_()  # training goes on while the other thread writes
            checkpoints.wait()
            self.assertEqual(sorted(path.name for path in folder.iterdir()), ["best-2.pt", "last.pt"])
            self.assertEqual(checkpoints.best(progress)["model"]["w"][0], 1.0)
            self.assertEqual(Progress(**checkpoints.last()["progress"]), progress)

            content = bytearray((folder / "last.pt").read_bytes())
            content[len(content) // 2] ^= 1
            (folder / "last.pt").write_bytes(content)
            self.assertRaisesRegex(TrainingError, "last.pt is missing or damaged", checkpoints.last)

    def test_a_checkpoint_that_cannot_be_written_is_an_error_and_is_not_announced(self):
        checkpoints = Checkpoints(Path("no/such/folder"))
        checkpoints.save(Progress(), {}, {}, self.fail)
        self.assertRaisesRegex(TrainingError, "could not write", checkpoints.wait)
