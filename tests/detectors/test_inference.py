import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from detectors.errors import ModelError
from detectors.inference import device
from detectors.inference.batching import infer, plan_batches
from detectors.inference.cache import cached_folder
from detectors.inference.difference import from_difference, to_difference
from detectors.inference.torch_runtime import TorchRuntime

SEQUENCES = st.lists(st.lists(st.integers(1, 99), min_size=1, max_size=40), min_size=1, max_size=50)


class Summing(torch.nn.Module):
    """Adds up each sequence, and runs out of memory above a number of tokens."""

    def __init__(self, capacity=10**9):
        super().__init__()
        self.capacity, self.failures = capacity, 0

    def forward(self, input_ids, attention_mask, offset):
        if input_ids.numel() > self.capacity:
            self.failures += 1
            raise torch.OutOfMemoryError
        return ((input_ids * attention_mask).sum(1) + offset,)


@given(SEQUENCES, st.integers(1, 300), st.sampled_from([1, 16]))
def test_batches_hold_every_item_once_within_the_budget(sequences, budget, pad_to):
    lengths = [len(sequence) for sequence in sequences]
    plan = list(plan_batches(lengths, budget, pad_to))
    assert sorted(position for batch in plan for position in batch) == list(range(len(lengths)))
    for batch in plan:
        (padded,) = {-(-lengths[position] // pad_to) * pad_to for position in batch}
        assert len(batch) == 1 or len(batch) * padded <= budget


@given(SEQUENCES)
def test_results_come_back_in_the_order_given(sequences):
    (sums,) = infer(TorchRuntime(Summing(), "cpu"), sequences, {"offset": np.arange(len(sequences))})
    assert sums.tolist() == [sum(sequence) + position for position, sequence in enumerate(sequences)]


def test_running_out_of_memory_shrinks_the_batches_for_good_and_loses_nothing():
    network = Summing(capacity=50)
    runtime = TorchRuntime(network, "cpu")
    sequences, extras = [[number] * 10 for number in range(200)], {"offset": np.zeros(200)}
    assert infer(runtime, sequences, extras)[0].tolist() == [10 * number for number in range(200)]
    failures = network.failures
    infer(runtime, sequences, extras)
    assert 0 < failures == network.failures


def test_no_memory_for_a_single_post_is_a_clear_error():
    with pytest.raises(ModelError, match="--device cpu"):
        infer(TorchRuntime(Summing(capacity=1), "cpu"), [[1, 2]], {"offset": np.zeros(1)})


@pytest.mark.parametrize(("has_gpu", "chosen"), [(True, "cuda"), (False, "cpu")])
def test_the_gpu_is_used_where_there_is_one(monkeypatch, has_gpu, chosen):
    monkeypatch.setattr(device, "_has_gpu", lambda: has_gpu)
    assert device.resolve_device(device.Device.AUTO) == chosen


def test_asking_for_a_missing_gpu_is_an_error(monkeypatch):
    monkeypatch.setattr(device, "_has_gpu", lambda: False)
    with pytest.raises(ModelError, match="no GPU"):
        device.resolve_device(device.Device.CUDA)


def test_a_difference_is_small_and_restores_the_weights():
    torch.manual_seed(0)
    pretrained = {"frozen": torch.randn(8, 8), "matrix": torch.randn(8, 8), "bias": torch.randn(8)}
    tuned = pretrained | {"matrix": pretrained["matrix"] + 0.01 * torch.randn(8, 8), "head": torch.randn(2, 8)}
    stored = to_difference(tuned, pretrained)
    assert "frozen" not in stored
    assert stored["matrix"].dtype == torch.int8
    torch.testing.assert_close(from_difference(stored, pretrained), tuned, atol=2e-4, rtol=0)


def test_the_cache_builds_once_and_keeps_nothing_of_a_failed_build(monkeypatch, tmp_path):
    monkeypatch.setattr("platformdirs.user_cache_path", lambda _: tmp_path)

    def fail(folder):
        (folder / "half").touch()
        raise OSError("disk full")

    with pytest.raises(OSError, match="disk full"):
        cached_folder("graph", fail)
    cached_folder("graph", lambda folder: (folder / "whole").touch())
    assert [path.name for path in cached_folder("graph", fail).iterdir()] == ["whole"]
