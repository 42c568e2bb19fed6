"""Writes a replay's folder from records that are already scored."""

from contextlib import closing
from dataclasses import replace

from more_itertools import chunked

from retrieval.records import Finding
from stream.drivers.embedded.run import Run
from stream.drivers.embedded.run_folder import STATE_FILE, open_run_folder
from stream.drivers.embedded.run_store import Checkpoint, RunStore, saved_checkpoint
from stream.drivers.embedded.summary import Summary
from stream.settings import Settings
from stream.stages.evidence import EvidenceStage
from tests.ranked import post


class Refuter:
    def live_generation(self):
        return "one"

    def verify(self, texts):
        return [Finding(verdict="refuted", verdict_probability=0.9, reason="A page says no.") for _ in texts]


def scored(post_id, probability, time=0, claim=None, **fields):
    own = post(post_id, 10**9 + time, claim, **fields)
    return replace(own, score=own.score.model_copy(update={"probability": probability}))


def replay(out, records, portion=1000, store_type=RunStore, **policy):
    """Resumes if the folder has a checkpoint."""
    out.mkdir(exist_ok=True)
    settings, fixed = Settings(**policy), {"model": "test", "threshold": 0.5, "alerts_per_hour": None}
    checkpoint = saved_checkpoint(out / STATE_FILE) or Checkpoint(summary=Summary(settings=fixed | policy))
    with open_run_folder(out, checkpoint.file_sizes) as folder, closing(store_type(out / STATE_FILE)) as store:
        store.migrate()
        evidence = EvidenceStage(store, Refuter(), Refuter, settings.evidence_per_hour)
        run = Run(settings, store, folder, evidence, checkpoint)
        for own in chunked(records[checkpoint.summary.records :], portion):
            run.take(own)
        run.finish()
        run.close()
    return out
