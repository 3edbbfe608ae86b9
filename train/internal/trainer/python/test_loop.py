"""The loop, on the CPU, made to behave as it does beside a GPU."""

import os
import sys
import tempfile
import unittest
from contextlib import ExitStack
from pathlib import Path
from types import SimpleNamespace
from unittest import mock

import numpy as np
import torch
from torch.overrides import TorchFunctionMode
from torch.utils._python_dispatch import TorchDispatchMode

sys.modules["torch.utils.tensorboard"] = mock.Mock()  # the tests' Python has none

from pipeline_trainer import loop  # noqa: E402
from pipeline_trainer.device import Device, choose_device  # noqa: E402
from pipeline_trainer.feed import MicroBatch  # noqa: E402
from pipeline_trainer.parent import TrainingError  # noqa: E402

aten = torch.ops.aten
ROWS, WIDTH, SIZE = 6, 12, 30
RECIPE = dict(
    family="seq2seq", architecture="bart", random="all", encoder_layers=2, decoder_layers=1, width=16,
    feed_forward=16, positions=32, crf=False, freeze=False, tune_cutoff=False, embedding=8, max_phrases=4,
    assign_steps=2, heads=2, null_present=0.2, null_absent=0.1, max_source_tokens=16, max_target_tokens=16,
    batch=2 * ROWS, micro_batch=0, dropout=0.0, label_smoothing=0.0, learning_rate=1e-2, warmup_steps=0,
    schedule="constant", power=1, weight_decay=0.01, beta1=0.9, beta2=0.99, epsilon=1e-6, clip_norm=1.0,
    precision="auto", compile="auto", patience=0, checkpoint_minutes=10,
)  # fmt: skip
FAMILIES = {
    "bart": {},
    "t5": dict(architecture="t5"),
    "bert2bert": dict(family="bert2bert", architecture="bert"),
    "masked": dict(family="masked", architecture="roberta"),
    "tagger": dict(family="tagger", architecture="bert"),
    "tagger-crf": dict(family="tagger", architecture="bert", crf=True),
    **{a: dict(family="copy", architecture=a) for a in ("catseq", "exhird", "copy-transformer", "settrans")},
}


def columns(family, seed):
    """Returns a micro-batch whose rows differ in length, with the columns of every objective."""
    rng, place = np.random.default_rng(seed), np.tile(np.arange(WIDTH), (ROWS, 1))
    real, has_label = (place < rng.integers(3, WIDTH + 1, (ROWS, 1)) for _ in range(2))
    ids, labels = rng.integers(8, SIZE, (2, ROWS, WIDTH))
    if family == "tagger":
        labels, has_label = labels % 3, real & (place % 3 > 0)
    made = dict(input_ids=ids * real, attention_mask=real * 1, labels=np.where(has_label, labels, -100))
    if family == "masked":
        return made | dict(token_type_ids=0 * place, position_ids=place, visible=real * 3)
    if family == "copy":
        made |= dict(copy_ids=ids * real, slot_ids=place // 3, position_ids=place % 3)
    return made if family == "tagger" else made | dict(decoder_input_ids=np.roll(labels, 1, 1))


class Waits(TorchDispatchMode):
    """Counts the operations whose result, or its shape, the host must get from the device."""

    count = 0

    def __torch_dispatch__(self, func, types, args=(), kwargs=None):
        op = func.overloadpacket
        masks = op in (aten.index, aten.index_put, aten.index_put_, aten._index_put_impl_) and any(
            index is not None and index.dtype == torch.bool for index in args[1]
        )
        self.count += masks or op in (aten._local_scalar_dense, aten.nonzero, aten.masked_select, aten.equal)
        return func(*args, **(kwargs or {}))


class Copies(TorchFunctionMode):
    """Counts the reads that, on a CPU, pass through no operator."""

    count = 0

    def __torch_function__(self, func, types, args=(), kwargs=None):
        self.count += func in (torch.Tensor.tolist, torch.Tensor.numpy)
        return func(*args, **(kwargs or {}))


class Loop(unittest.TestCase):
    def training(self, folder=None, stop_at=0, **settings):
        recipe = SimpleNamespace(**RECIPE | settings)
        marks = SimpleNamespace(start=[1], end=[2], pad=0, decoder_start=2, size=SIZE, unknown=1, null=5)
        job = SimpleNamespace(
            recipe=recipe, marks=marks, seed=0, base="", decoder_base="", weights=lambda *_: "", steps=6,
            train_feed=[], valid_feed=[], device="cpu", forced=False, stop_at=stop_at, threads=1, nodes=1,
            node_rank=0, logs="", checkpoints=folder or self.enterContext(tempfile.TemporaryDirectory()),
        )  # fmt: skip
        training = loop.Training(job, mock.Mock(wants_stop=False))
        steps = [[MicroBatch.of(p, columns(recipe.family, 2 * s + p)) for p in (0, 1)] for s in range(6)]
        feed = mock.MagicMock(waited=0.0)
        feed.__enter__.return_value = feed
        feed.__iter__ = lambda _: iter(steps[training.progress.step :])
        training.feed, training.steps = lambda *_: feed, steps
        return training

    def losses(self, training):
        training.train()
        training.checkpoints.wait()
        return training.progress.train_loss

    def test_a_step_does_not_wait_for_the_device(self):
        for name, settings in FAMILIES.items():
            training = self.training(**settings, dropout=0.1)
            training.learner.train()
            with Waits() as waits, Copies() as copies:
                training.step(training.steps[0], 0)
            # SetTrans matches each micro-batch's phrases on the host.
            self.assertEqual(waits.count + copies.count, 2 if name == "settrans" else 0, name)

    def test_the_count_of_waits_sees_them(self):
        x = torch.ones(3)
        with Waits() as waits, Copies() as copies:
            float(x[0]), bool(x.all()), x[x > 0], x.tolist()
        self.assertEqual(waits.count + copies.count, 4)

    def test_the_loss_and_its_gradient_are_those_of_transformers(self):
        for name in "bart", "t5", "bert2bert":
            training = self.training(**FAMILIES[name], clip_norm=0, learning_rate=0)
            summed, labels, *_ = training.step(training.steps[0][:1], 0).totals()
            ours, network = training.gradients.flat.clone(), training.learner.network
            training.gradients.flat.zero_()
            for module in network.modules():
                if hasattr(module, "config"):
                    module.config._attn_implementation = "eager"
            batch = dict(training.steps[0][0].tensors)
            wanted = batch.pop("labels")
            loss = torch.nn.functional.cross_entropy(network(**batch, use_cache=False).logits.mT, wanted)
            loss.backward()
            self.assertAlmostEqual(summed / labels, loss.item(), 5, name)
            torch.testing.assert_close(ours, training.gradients.flat)

    def test_running_a_step_ahead_changes_nothing_even_across_a_stop(self):
        want, folder = (
            self.losses(self.training(dropout=0.1)),
            self.enterContext(tempfile.TemporaryDirectory()),
        )
        first = self.training(folder, stop_at=2, dropout=0.1)
        first.device.steps_ahead = 1
        self.assertEqual(self.losses(first), want[:3])  # the third was queued when the second was read
        second = self.training(folder, dropout=0.1, checkpoint_minutes=0)
        second.device.steps_ahead = 1
        self.assertEqual((second.progress.step, self.losses(second)), (3, want))

    def test_running_out_of_memory_halves_the_micro_batch_and_loses_nothing(self):
        def with_room_for(rows, settings):
            training, passes = self.training(**settings), []

            def check(_, inputs):
                passes.append(len(inputs[0]["labels"]))
                if len(passes) > 1 and passes[-1] > rows:  # the first leaves gradients behind
                    raise torch.OutOfMemoryError

            training.learner.register_forward_pre_hook(check)
            return training, passes

        for name, settings in FAMILIES.items():
            training, passes = with_room_for(2, settings)
            want = self.losses(self.training(**settings))
            np.testing.assert_allclose(self.losses(training), want, rtol=1e-4, err_msg=name)
            self.assertEqual(passes[:5], [6, 6, 3, 2, 2])
        self.assertRaisesRegex(TrainingError, "with one row at a time", with_room_for(0, {})[0].train)

    def test_the_micro_batch_follows_the_free_memory(self):
        def rows(free, **settings):
            training = self.training(**settings)
            with mock.patch.object(Device, "free_bytes", return_value=free):
                training.prepare(training.steps[0][0])
            return max(piece.rows for piece in training.passes.cut(training.steps[0][0]))

        training = self.training()
        moments = 2 * sum(p.nbytes for p in training.learner.parameters() if p.requires_grad)
        few, many = (training.passes.kept_bytes(training.steps[0][0].first_row(n)) for n in (2, 6))
        row = (many - few) // 4
        self.assertEqual([rows(moments + n * row) for n in (0, 5, 7, 100)], [1, 2, 3, 6])
        self.assertEqual(rows(0, micro_batch=6), 6)

    def test_layers_of_a_kind_are_compiled_once_for_all_shapes(self):
        graphs, real = [], torch.compile

        def compile(code, **options):
            return real(code, backend=count, **options)

        def count(graph, _):
            graphs.append(graph)
            return graph

        plain, compiled = self.training(), self.training(compile="always")
        for training in plain, compiled:
            for width, step in enumerate(training.steps, 7):
                step[:] = [
                    MicroBatch.of(0, {k: v[:5, :width].copy() for k, v in columns("seq2seq", 0).items()})
                ]
        with mock.patch("torch.compile", compile):
            np.testing.assert_allclose(self.losses(compiled), self.losses(plain), rtol=1e-5)
        self.assertEqual(len(graphs), 3)  # the encoder's layers, the decoder's and the loss

    def test_a_cpu_uses_bf16_only_if_it_has_the_instructions_and_the_layers_are_wide(self):
        for has, width, want in (True, 384, True), (True, 128, False), (False, 768, False):
            with mock.patch("torch.cpu.get_capabilities", return_value={"avx512_bf16": has}):
                self.assertEqual(
                    Device(torch.device("cpu")).gains_from_bf16(torch.nn.Linear(width, 999)), want
                )

    def test_auto_stops_at_a_gpu_that_pytorch_cannot_use(self):
        with ExitStack() as patches:
            tool = Path(patches.enter_context(tempfile.TemporaryDirectory()), "nvidia-smi")
            tool.write_text("#!/bin/sh\necho 'GPU 0: NVIDIA H100 (UUID: GPU-0)'\n")
            tool.chmod(0o755)
            patches.enter_context(
                mock.patch.dict(os.environ, PATH=str(tool.parent), CUDA_VISIBLE_DEVICES="0")
            )
            patches.enter_context(mock.patch("torch.cuda.is_available", return_value=False))
            patches.enter_context(
                mock.patch("torch.cuda.init", side_effect=RuntimeError("driver too old\nmore"))
            )
            for cuda, cause in (None, "built without CUDA"), ("13.0", r"cannot use it \(driver too old\)"):
                with mock.patch("torch.version.cuda", cuda):
                    self.assertRaisesRegex(TrainingError, f"has a GPU.*{cause}", choose_device, "auto", 0, 1)
            self.assertFalse(choose_device("cpu", 0, 1).is_gpu)
            os.environ["CUDA_VISIBLE_DEVICES"] = ""
            self.assertFalse(choose_device("auto", 0, 1).is_gpu)
