"""Each of UEEI's layers has its defining property."""

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from detectors.ueei.coherence import Coherence, SyntheticInference, heuristic_fusion
from detectors.ueei.conflict import ConflictDiscovery, Parsed
from detectors.ueei.fragments import fragments_of
from detectors.ueei.graphs import GraphConvolution, MaxAggregator, emotional_graph
from detectors.ueei.layers import CrossAttention, InputEncoding, Sequence
from detectors.ueei.viewpoints import viewpoints_of
from detectors.ueei.words import Marker

SIZE = 12


@pytest.fixture(autouse=True)
def seeded():
    torch.manual_seed(0)


def sequence(rows, real=None):
    return Sequence(torch.randn(1, rows, SIZE), (torch.arange(rows) < (real or rows)).float()[None])


def changed(own, row):
    return own.having(own.states + 3 * torch.randn(SIZE) * (torch.arange(own.mask.shape[1]) == row)[:, None])


def parsed(rows):
    return Parsed(sequence(rows), torch.zeros(1, rows), torch.arange(rows)[None])


def same(first, second):
    return torch.allclose(first, second, atol=1e-5)


def test_cross_attention_reads_real_keys_and_never_padding():
    layer, title, content = CrossAttention(SIZE, 0), sequence(2), sequence(5, real=3)
    read, weights = layer(title, content)
    assert (read.states.shape, weights[0, 3:].sum(), float(weights.sum().detach())) == (
        (1, 2, SIZE),
        0,
        pytest.approx(1),
    )
    assert [same(layer(title, changed(content, row))[0].states, read.states) for row in (2, 3)] == [False, True]


def test_input_encoding_gives_each_token_its_context():
    layer, tokens = InputEncoding(SIZE, SIZE, 1, 0), sequence(3)
    assert not same(layer(*tokens).states[0, 0], layer(*changed(tokens, 2)).states[0, 0])


def test_the_threshold_and_not_a_count_decides_how_many_viewpoints_there_are():
    comments = np.array([[1, 0], [0, 1], [0.1, 1], [1, 0.1], [0.2, 1.0], [1, 0.2]])
    assert [(own.members, own.typical) for own in viewpoints_of(comments, 0.9, 5)] == [([0, 3, 5], 3), ([1, 2, 4], 2)]
    assert [len(viewpoints_of(comments, similarity, 9)) for similarity in (-1, 0.9999)] == [1, 6]


@given(st.integers(1, 30), st.floats(-1, 1))
def test_every_comment_is_in_one_viewpoint(count, similarity):
    found = viewpoints_of(np.random.default_rng(count).normal(size=(count, 4)), similarity, count)
    assert sorted(member for own in found for member in own.members) == list(range(count))


def test_opposed_emotions_and_dependencies_make_the_edges():
    emotion, heads = torch.tensor([[0.8, -0.6, 0.8, 0.0]]), torch.tensor([[0, 1, 1, 0]])
    edges = emotional_graph(emotion, heads, torch.tensor([[1.0, 1, 1, 0]]))[0]
    assert edges[0].tolist() == pytest.approx([0.35, 0.65 * 1.4, 0, 0])
    assert (float(edges[1, 2]), same(edges, edges.T)) == (pytest.approx(0.65 * 1.4 + 0.35), True)


def test_a_node_hears_only_its_neighbours():
    layer, nodes, graph = GraphConvolution(SIZE), sequence(3), (torch.zeros(1, 3), torch.tensor([[0, 0, 2]]))
    first = [layer(own, *graph).states[0, 0] for own in (nodes, changed(nodes, 1), changed(nodes, 2))]
    assert [same(first[0], own) for own in first[1:]] == [False, True]


def test_the_max_aggregator_sees_only_extremes():
    layer, fragments, nodes = MaxAggregator(SIZE), sequence(2), sequence(3)
    with_more = (
        Sequence(torch.cat([nodes.states, own], 1), torch.ones(1, 4))
        for own in (nodes.mean()[None], nodes.mean()[None] + 9)
    )
    assert [same(layer(fragments, own), layer(fragments, nodes)) for own in with_more] == [True, False]


@pytest.mark.parametrize("graphs", [True, False])
def test_post_and_viewpoints_read_each_other_and_emotion_counts_only_with_the_graphs(graphs):
    layer, title, content, views, comments = (
        ConflictDiscovery(SIZE, 0, graphs=graphs),
        sequence(2),
        parsed(4),
        sequence(3),
        parsed(5),
    )
    found = layer(title, content, views, comments).suspicious.states[0]
    other_content = content._replace(tokens=changed(content.tokens, 3))
    angry = comments._replace(emotion=torch.tensor([[1.0, -1, 0, 0, 0]]))
    assert not same(layer(title, content, changed(views, 0), comments).suspicious.states[0, :2], found[:2])
    assert not same(layer(title, other_content, views, comments).suspicious.states[0, 2:], found[2:])
    assert same(layer(title, content, views, angry).suspicious.states[0], found) != graphs


def test_causal_coherence_is_bilinear_mutual_is_bounded_and_refined_sees_only_the_pool():
    layer, suspicious, evidence = Coherence(SIZE), sequence(3), sequence(4).states
    causal = [layer.causal(suspicious, evidence * scale) for scale in (0, 1, 2)]
    assert same(causal[2] - causal[1], causal[1] - causal[0])
    assert layer.mutual(suspicious, evidence * 1e6).abs().max() <= sum(
        own.abs().sum() for own in layer.agreement.parameters()
    )
    pooled = suspicious.having(suspicious.mean()[None].expand(1, 3, SIZE))
    views = (layer.causal, layer.mutual, layer.refined)
    assert [same(view(pooled, evidence), view(suspicious, evidence)) for view in views] == [False, False, True]


def test_coherence_sums_three_readings_of_the_evidence():
    evidence = sequence(4, real=1)
    coherent, weights = Coherence(SIZE)(sequence(2), evidence)
    assert same(coherent.states, 3 * evidence.states[:, :1])
    assert weights[0].tolist() == pytest.approx([1, 0, 0, 0])


def test_synthetic_inference_fuses_both_sides():
    assert heuristic_fusion(torch.tensor([2.0]), torch.tensor([5.0])).tolist() == [2, 5, 10, 3]
    layer, coherent, suspicious, evidence = SyntheticInference(SIZE, 0), sequence(2), sequence(2), sequence(3)
    found = layer(coherent, suspicious, evidence)
    assert not same(layer(coherent, changed(suspicious, 0), evidence), found)
    assert not same(layer(coherent, suspicious, changed(evidence, 0)), found)


@pytest.mark.parametrize(("lexicon", "signs"), [(None, [0, 0, 0, -1, -1, 0]), ({"she": 1}, [0, 1, 0, 0, 0, 0])])
def test_tokens_take_their_words_emotions_and_heads(lexicon, signs):
    (marks,) = Marker(lexicon)(["She is horrible"], [[(0, 0), (0, 3), (4, 6), (7, 10), (10, 15), (0, 0)]])
    assert (np.sign(marks.emotion).tolist(), marks.heads.tolist()) == (signs, [0, 2, 2, 2, 3, 5])


def test_fragments_are_whole_words_where_the_attention_is():
    text = " ".join(f"w{number:02}" for number in range(30))
    spans = [(0, 0), *((start, start + 3) for start in range(0, 120, 4))]
    weights = np.array([9, *[0] * 2, *[1] * 6, *[0] * 12, *[2] * 6, *[0] * 4])
    assert fragments_of(text, spans, weights) == ["w20 w21 w22 w23 w24 w25", "w02 w03 w04 w05 w06 w07"]
    assert fragments_of("", [(0, 0)], np.ones(1)) == []
