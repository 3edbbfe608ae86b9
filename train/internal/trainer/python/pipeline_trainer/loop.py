"""The one training loop, for every family."""

import math
import time
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import closing
from dataclasses import dataclass
from functools import partial
from itertools import chain
from pathlib import Path

import torch
from torch import Tensor
from torch.utils.tensorboard import SummaryWriter

from .checkpoints import Checkpoints, Progress
from .copiers import make_copier
from .feed import Feed, MicroBatch, Tensors
from .gradients import Gradients
from .job import Job
from .learner import Learner
from .optimizer import learning_rate, make_optimizer
from .parent import Parent, TrainingError
from .passes import Passes
from .ranks import Ranks

ROWS_WORTH_COMPILING = 200_000  # for each GPU: minutes of training, against about one of compiling


@dataclass(frozen=True)
class Queued:
    """A step that the device may still be working on."""

    step: int
    rate: float
    totals: Callable[[], list[float]]  # waits for it


def make_learner(job: Job) -> Learner:
    if job.recipe.family == "copy":
        return make_copier(job)
    # Only the others need transformers, which takes seconds to import.
    from .generators import Masked, Seq2Seq
    from .tagger import Tagger

    families: dict[str, Callable[[Job], Learner]] = {"masked": Masked, "tagger": Tagger}
    return families.get(job.recipe.family, Seq2Seq)(job)


class Training:
    def __init__(self, job: Job, parent: Parent) -> None:
        self.job, self.parent, self.ranks = job, parent, Ranks(job)
        self.device = self.ranks.device
        self.device.seed(job.seed)
        self.learner = make_learner(job).to(self.device.place)
        self.ranks.share_weights(self.learner)
        self.optimizer, self.gradients = make_optimizer(self.learner, job.recipe), Gradients(self.learner)
        self.checkpoints, self.progress = Checkpoints(Path(job.checkpoints)), Progress()
        if last := self.ranks.share(self.checkpoints.last() if self.ranks.leads else None):
            self.progress = Progress(**last["progress"])
            if job.forced:  # the old losses may not compare with the new
                self.progress.forget_losses()
            self.learner.load_state_dict(last["model"])
            self.optimizer.load_state_dict(
                self.optimizer.state_dict() | {"state": last["optimizer"]["state"]}
            )
        self.passes = Passes(self.learner, self.device, lambda text: parent.tell("warning", warning=text))
        # purge_step hides what a killed run logged after its last checkpoint.
        self.board = SummaryWriter(job.logs, purge_step=self.progress.step + 1) if self.ranks.leads else None

    def run(self) -> None:
        device = f"{self.device.place.type} in {'bf16' if self.passes.bf16 else 'fp32'}"
        parameters = sum(p.numel() for p in self.learner.parameters())
        self.tell("start", step=self.progress.step, device=device, parameters=parameters)
        try:
            whole = self.finished() or self.train()
        finally:
            if self.board:
                self.board.close()
            self.checkpoints.wait()
        self.ranks.close()
        if not whole:
            return
        if self.ranks.leads:
            self.export()
        facts = {"device": device, "parameters": parameters, "processes": self.ranks.count}
        self.tell("done", learning=self.progress.summary(self.job.steps) | facts)

    def finished(self) -> bool:
        patience = self.job.recipe.patience
        return self.progress.step >= self.job.steps or 0 < patience <= self.progress.evaluations_since_best

    def feed(self, command: list[str], *flags: str) -> "closing[Feed]":
        return closing(Feed([*command, f"--micro-batch={self.passes.feed_rows}", *flags], self.device.pin))

    def prepare(self, sample: MicroBatch) -> None:
        self.learner.train()
        self.passes.choose_size(sample)
        rows = (self.job.steps - self.progress.step) * self.job.recipe.batch // self.ranks.count
        pays = self.device.is_gpu and rows >= ROWS_WORTH_COMPILING
        if self.job.recipe.compile == "always" or (self.job.recipe.compile == "auto" and pays):
            # Unless it was asked for, compiling may fail, as it does without a C compiler.
            torch._dynamo.config.suppress_errors = self.job.recipe.compile == "auto"
            self.learner.compile_layers()

    def train(self) -> bool:
        """Returns false if it was asked to stop before the end."""
        job, progress, first = self.job, self.progress, self.progress.step
        queued: deque[Queued] = deque()
        saved = clock = time.monotonic()
        cpu = time.process_time()
        with self.feed(job.train_feed, *self.ranks.feed_flags(), f"--start-step={first}") as feed:
            for batches in feed:
                if progress.step == first:
                    self.prepare(batches[0])
                queued.append(self.step(batches, saved + 60 * job.recipe.checkpoint_minutes))
                evaluate = bool(job.valid_feed) and (progress.step % job.eval_steps == 0 or self.finished())
                # The ranks learn of a wish to stop or save at the same step, and so all wait here or none.
                stop, save = False, evaluate or self.finished()
                while len(queued) > (0 if stop or save else self.device.steps_ahead):
                    stops, saves = self.record(queued.popleft())
                    stop, save = stop or stops, save or saves
                if evaluate:
                    self.evaluate()
                self.plot(
                    progress.step,
                    {"time/waiting_for_data": feed.waited, "time/step": time.monotonic() - clock},
                )
                progress.seconds += time.monotonic() - clock
                progress.cpu_seconds += time.process_time() - cpu
                progress.wait_seconds += feed.waited
                clock, cpu, feed.waited = time.monotonic(), time.process_time(), 0.0
                self.checkpoints.poll()
                if stop or save:
                    self.save()
                    saved = time.monotonic()
                if self.finished() or stop:
                    break
        return self.finished()

    def step(self, batches: list[MicroBatch], save_at: float) -> Queued:
        """Learns from one global batch, without waiting for the device."""
        job, progress = self.job, self.progress

        def learn(batch: MicroBatch) -> Tensor:
            # Dropout then depends on neither the number of ranks nor the steps before.
            self.device.seed(hash((job.seed, progress.step, batch.part)) + batch.start)
            loss = self.passes.loss(batch)
            loss.backward()  # type: ignore[no-untyped-call]
            return loss.detach()

        loss = self.passes.total(batches, learn, self.gradients.flat.zero_)
        counts = map(sum, zip(*(batch.counts for batch in batches), strict=True))
        wishes = self.parent.wants_stop or progress.step + 1 == job.stop_at, time.monotonic() >= save_at
        totals = torch.cat([loss, self.device.send([*counts, *wishes])])
        self.ranks.add_up(totals)
        self.ranks.add_up(self.gradients.flat)
        norm = self.gradients.average_and_clip(totals[1].clamp(min=1), job.recipe.clip_norm or math.inf)
        rate = learning_rate(job.recipe, progress.step, job.steps, progress.setbacks)
        for group in self.optimizer.param_groups:
            group["lr"] = rate
        self.optimizer.step()
        progress.step += 1
        return Queued(progress.step, rate, self.device.fetch(torch.cat([totals, norm[None]])))

    def record(self, queued: Queued) -> tuple[bool, bool]:
        """Waits for a step, and returns whether any rank then wished to stop, and to save."""
        progress = self.progress
        summed, labels, rows, tokens, stops, saves, norm = queued.totals()
        loss = summed / max(1, labels)
        self.check_finite("the loss or its gradient", loss + norm, queued.step)
        progress.examples += int(rows)
        progress.tokens += int(tokens)
        progress.train_loss.append(loss)
        self.plot(queued.step, {"loss/train": loss, "learning_rate": queued.rate, "gradient_norm": norm})
        self.tell("step", step=queued.step, loss=loss, tokens=progress.tokens)
        return stops > 0, saves > 0

    def save(self) -> None:
        if self.ranks.leads:
            announce = partial(self.tell, "saved", step=self.progress.step)
            self.checkpoints.save(
                self.progress, self.learner.state_dict(), self.optimizer.state_dict(), announce
            )

    @torch.no_grad()
    def evaluate(self) -> None:
        self.learner.eval()
        totals = self.device.send([0, 0])
        with self.feed(self.job.valid_feed, *self.ranks.feed_flags()) as feed:
            for batches in feed:
                totals[:1] += self.passes.total(batches, self.passes.loss, reset=lambda: None)
                totals[1] += sum(batch.counts[0] for batch in batches)
        self.learner.train()
        self.ranks.add_up(totals)
        summed, labels = totals.tolist()
        loss, step = summed / max(1, labels), self.progress.step
        self.check_finite("the validation loss", loss, step)
        self.progress.valid_loss[step] = loss
        self.plot(step, {"loss/valid": loss})
        self.tell("valid", step=step, loss=loss)

    @torch.no_grad()
    def export(self) -> None:
        def validation() -> Iterator[Tensors]:
            if self.job.valid_feed:
                with self.feed(self.job.valid_feed) as feed:
                    for batch in chain.from_iterable(feed):
                        yield from (piece.on(self.device.place) for piece in self.passes.cut(batch))

        if self.progress.best_step != self.progress.step:
            self.learner.load_state_dict(self.checkpoints.best(self.progress)["model"])
        self.learner.eval().export(Path(self.job.export), validation())

    def check_finite(self, what: str, value: float, step: int) -> None:
        if not math.isfinite(value):
            raise TrainingError(
                f"{what} is not finite at step {step}; any checkpoint is from before that, "
                "so lower learning_rate with --set and add --force-resume or --restart"
            )

    def plot(self, step: int, values: dict[str, float]) -> None:
        if self.board:
            for name, value in values.items():
                self.board.add_scalar(name, value, step)

    def tell(self, event: str, **fields: object) -> None:
        if self.ranks.speaks:
            self.parent.tell(event, **fields)
