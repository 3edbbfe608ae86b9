"""The one training loop, for every family."""

import math
import time
from collections.abc import Callable, Iterator
from contextlib import nullcontext
from pathlib import Path
from statistics import fmean

import torch
from torch.nn.parallel import DistributedDataParallel
from torch.utils.tensorboard import SummaryWriter

from .checkpoints import Checkpoints, Progress
from .copiers import make_copier
from .feed import Feed, MicroBatch, Tensors
from .job import Job
from .learner import Learner
from .optimizer import learning_rate, make_optimizer
from .parent import Parent, TrainingError
from .ranks import Ranks

CURVE_POINTS = 500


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
        device = self.ranks.device
        torch.manual_seed(job.seed)
        self.learner = make_learner(job).to(device)
        self.optimizer = make_optimizer(self.learner, job.recipe)
        self.checkpoints, self.progress = Checkpoints(Path(job.checkpoints)), Progress()
        if last := self.ranks.share(self.checkpoints.last() if self.ranks.leads else None):
            self.progress = Progress(**last["progress"])
            if job.forced:  # the old losses may not compare with the new
                self.progress.forget_losses()
            self.learner.load_state_dict(last["model"])
            self.optimizer.load_state_dict(
                self.optimizer.state_dict() | {"state": last["optimizer"]["state"]}
            )
        self.parallel = DistributedDataParallel(self.learner) if self.ranks.count > 1 else None
        on_gpu = device.type == "cuda" and torch.cuda.is_bf16_supported(including_emulation=False)
        self.bf16 = job.recipe.precision == "bf16" or (job.recipe.precision == "auto" and on_gpu)
        # purge_step hides what a killed run logged after its last checkpoint.
        self.board = SummaryWriter(job.logs, purge_step=self.progress.step + 1) if self.ranks.leads else None

    def run(self) -> None:
        device = f"{self.ranks.device.type} in {'bf16' if self.bf16 else 'fp32'}"
        parameters = sum(p.numel() for p in self.learner.parameters())
        self.tell("start", step=self.progress.step, device=device, parameters=parameters)
        try:
            whole = self.finished() or self.train()
        except torch.OutOfMemoryError as error:
            raise TrainingError("out of memory; lower micro_batch with --set, and the run resumes") from error
        finally:
            if self.board:
                self.board.close()
        self.ranks.close()
        if not whole:
            return
        if self.ranks.leads:
            self.export()
        self.tell("done", learning=self.summary() | {"device": device, "parameters": parameters})

    def finished(self) -> bool:
        patience = self.job.recipe.patience
        return self.progress.step >= self.job.steps or 0 < patience <= self.progress.evaluations_since_best

    def train(self) -> bool:
        """Returns false if it was asked to stop before the end."""
        job, progress = self.job, self.progress
        feed = Feed([*job.train_feed, *self.ranks.feed_flags(), f"--start-step={progress.step}"])
        saved = clock = time.monotonic()
        cpu = time.process_time()
        for batches in feed:
            stop = self.step(batches)
            evaluate = bool(job.valid_feed) and (progress.step % job.eval_steps == 0 or self.finished())
            if evaluate:
                self.evaluate()
            self.plot({"time/waiting_for_data": feed.waited, "time/step": time.monotonic() - clock})
            progress.seconds += time.monotonic() - clock
            progress.cpu_seconds += time.process_time() - cpu
            progress.wait_seconds += feed.waited
            clock, cpu, feed.waited = time.monotonic(), time.process_time(), 0.0
            due = clock - saved >= 60 * job.recipe.checkpoint_minutes
            if self.ranks.leads and (due or evaluate or stop or self.finished()):
                self.checkpoints.save(progress, self.learner.state_dict(), self.optimizer.state_dict())
                saved = time.monotonic()
                self.tell("saved", step=progress.step)
            self.tell("step", step=progress.step, loss=progress.train_loss[-1], rows=progress.examples)
            if self.finished() or stop:
                break
        return self.finished()

    def step(self, batches: list[MicroBatch]) -> bool:
        """Learns from one global batch, and returns whether any node was asked to stop."""
        job, progress = self.job, self.progress
        counts = map(sum, zip(*(batch.counts() for batch in batches), strict=True))
        labels, rows, tokens, stops = self.ranks.total(*counts, self.parent.wants_stop)
        self.learner.train()
        summed = torch.zeros((), device=self.ranks.device)
        for batch in batches:
            # Dropout then depends on neither the number of ranks nor the steps before.
            torch.manual_seed(hash((job.seed, progress.step, batch.part)))
            with self.parallel.no_sync() if self.parallel and batch is not batches[-1] else nullcontext():
                with self.autocast():
                    loss = (self.parallel or self.learner)(batch.on(self.ranks.device)) / max(1, labels)
                (loss * self.ranks.count).backward()  # DDP takes the mean of the ranks
            summed += loss.detach()
        norm = float(
            torch.nn.utils.clip_grad_norm_(self.learner.parameters(), job.recipe.clip_norm or math.inf)
        )
        (mean,) = self.ranks.total(float(summed))
        self.check_finite("the loss or its gradient", mean + norm, progress.step + 1)
        rate = learning_rate(job.recipe, progress.step, job.steps, progress.setbacks)
        for group in self.optimizer.param_groups:
            group["lr"] = rate
        self.optimizer.step()
        self.optimizer.zero_grad()
        progress.step += 1
        progress.examples += int(rows)
        progress.tokens += int(tokens)
        progress.train_loss.append(mean)
        self.plot({"loss/train": mean, "learning_rate": rate, "gradient_norm": norm})
        return stops > 0

    @torch.no_grad()
    def evaluate(self) -> None:
        self.learner.eval()
        summed = labels = 0.0
        for batches in Feed([*self.job.valid_feed, *self.ranks.feed_flags()]):
            for batch in batches:
                with self.autocast():
                    summed += float(self.learner(batch.on(self.ranks.device)))
                labels += batch.counts()[0]
        summed, labels = self.ranks.total(summed, labels)
        loss, step = summed / max(1, labels), self.progress.step
        self.check_finite("the validation loss", loss, step)
        self.progress.valid_loss[step] = loss
        self.plot({"loss/valid": loss})
        self.tell("valid", step=step, loss=loss)

    @torch.no_grad()
    def export(self) -> None:
        def validation() -> Iterator[Tensors]:
            for batches in Feed(self.job.valid_feed) if self.job.valid_feed else ():
                yield from (batch.on(self.ranks.device) for batch in batches)

        if self.progress.best_step != self.progress.step:
            self.learner.load_state_dict(self.checkpoints.best(self.progress)["model"])
        self.learner.eval().export(Path(self.job.export), validation())

    def summary(self) -> dict[str, object]:
        p = self.progress
        every = math.ceil(p.step / CURVE_POINTS)
        return {
            **{
                name: getattr(p, name)
                for name in ("examples", "tokens", "seconds", "cpu_seconds", "wait_seconds")
            },
            "processes": self.ranks.count,
            "steps": p.step,
            "best_step": p.best_step,
            "stopped_early": p.step < self.job.steps,
            "train_loss": [
                {"step": min(at + every, p.step), "loss": fmean(p.train_loss[at : at + every])}
                for at in range(0, p.step, every)
            ],
            "valid_loss": [{"step": step, "loss": loss} for step, loss in p.valid_loss.items()],
        }

    def autocast(self) -> torch.autocast:
        return torch.autocast(self.ranks.device.type, torch.bfloat16, enabled=self.bf16)

    def check_finite(self, what: str, value: float, step: int) -> None:
        if not math.isfinite(value):
            raise TrainingError(
                f"{what} is not finite at step {step}; any checkpoint is from before that, "
                "so lower learning_rate with --set and add --force-resume or --restart"
            )

    def plot(self, values: dict[str, float]) -> None:
        if self.board:
            for name, value in values.items():
                self.board.add_scalar(name, value, self.progress.step)

    def tell(self, event: str, **fields: object) -> None:
        if self.ranks.speaks:
            self.parent.tell(event, **fields)
