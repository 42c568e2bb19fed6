import subprocess
import sys
from time import process_time

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import f1_score

from detectors.errors import TrainingError
from detectors.replies.features import reply_features
from detectors.replies.model import ReplyModel
from detectors.replies.rumoureval import LabelledReply, labelled_replies
from detectors.replies.stance import WEIGHTS, reply_stances
from detectors.training.replies import f1_by_stance, fit_replies

PLAIN = {
    "deny": [
        "This is false, it was debunked yesterday",
        "Fake. The mayor never said that.",
        "that is not true, stop spreading lies",
        "Total hoax, the photo is ten years old",
        "No evidence for this whatsoever",
        "The council confirmed that this is fake",
    ],
    "query": ["Source?", "Do we have any proof of this?", "Is that actually true?", "Where did they announce it?"],
    "support": ["Confirmed by the police", "Yes, that is true", "I agree, this is correct", "Can confirm, I saw it"],
    "comment": [
        "lol",
        "Thinking of everyone there tonight",
        "Not gonna lie, I want that jacket",
        "I don't have time for lunch today",
        "We had such a good weekend",
    ],
}
# Words that mean nothing to the cues, so that only the n-grams can tell the stances apart.
TOY_WORDS = {"support": "apple", "deny": "river", "query": "window", "comment": "garden"}
TOY = [
    LabelledReply(f"the {word} by the {place}", True, stance, place)
    for stance, word in TOY_WORDS.items()
    for place in ("house", "school", "road", "bridge", "station", "market")
]
PHRASES = st.sampled_from(["fake", "true", "not", "source", "?", "@ana", "\n>", '"', "RT", "lol"]) | st.text(max_size=8)


def stance_of(text, direct=True):
    return reply_stances([text], [direct])[0]


@pytest.mark.parametrize("direct", [True, False])
@pytest.mark.parametrize("mention", ["", "@ana "])
@pytest.mark.parametrize(("stance", "text"), [(stance, text) for stance, texts in PLAIN.items() for text in texts])
def test_a_plain_reply_gets_its_stance(stance, text, mention, direct):
    assert stance_of(mention + text, direct) == stance


def test_a_quoted_line_is_not_the_replys_own_stance():
    assert stance_of("This is fake, a total hoax\n\nThanks, have a nice day") == "deny"
    assert stance_of("> This is fake, a total hoax\n\nThanks, have a nice day") == "comment"


def test_a_negation_turns_a_cue_round():
    assert [stance_of(text) for text in ("It is fake", "It is not fake", "It is not true")] == [
        "deny",
        "support",
        "deny",
    ]
    assert stance_of("I agree") == "support" != stance_of("I don't agree")


def test_look_alike_letters_do_not_hide_a_denial():
    assert stance_of("This is fаk\u200be") == "deny"


@pytest.mark.parametrize(
    "text", ["", " \n", "???", "https://example.org/fake", "¿Dónde está la fuente de esta noticia?", "Это правда?"]
)
def test_a_reply_without_english_words_is_a_comment(text):
    assert stance_of(text) == "comment"


def test_no_replies_have_no_stances():
    assert reply_stances([], []) == []


@pytest.mark.parametrize("piece", ["fake ", "a", "?", " ", "\n", '"@a', "not a ", "ha", "e\u0301", "\ufdfa"])
def test_a_huge_reply_takes_little_time(piece):
    stance_of("The weights load on first use \u00e9")
    start = process_time()
    stance_of(piece * (100_000 // len(piece)))
    assert process_time() - start < 0.25


@given(st.lists(st.tuples(st.lists(PHRASES, max_size=8).map(" ".join), st.booleans()), min_size=1, max_size=8))
def test_a_stance_does_not_depend_on_the_batch(replies):
    assert reply_stances(*zip(*replies, strict=True)) == [stance_of(*reply) for reply in replies]


def test_classifying_imports_no_heavy_library():
    code = "import sys, detectors.replies.stance as s; s.reply_stances(['Fake'], [True]); print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    assert not {"torch", "sklearn", "spacy"} & set(loaded)


def test_the_model_overfits_and_is_the_same_after_saving_and_loading(tmp_path):
    model, f1 = fit_replies(TOY, [], [])
    model.save(tmp_path / "stance.safetensors")
    loaded = ReplyModel.load(tmp_path / "stance.safetensors")
    features = [reply_features(reply.text, reply.direct) for reply in TOY]
    assert loaded.stances(features) == [reply.stance for reply in TOY]
    assert loaded.scores(features) == pytest.approx(model.scores(features), abs=0.01)
    assert f1.tolist() == [1, 1, 1, 1]


def test_training_names_a_stance_that_it_has_no_replies_for():
    with pytest.raises(TrainingError, match="labelled query"):
        fit_replies([reply for reply in TOY if reply.stance != "query"], [], [])


def test_f1_is_the_same_as_scikit_learns():
    truth, predicted = np.random.default_rng(0).choice(4, (2, 200), p=[0.1, 0.1, 0.2, 0.6])
    assert f1_by_stance(truth, predicted) == pytest.approx(f1_score(truth, predicted, average=None))


def test_the_corpus_is_read_without_its_source_posts(corpora):
    replies = list(labelled_replies(corpora, "dev"))
    assert len(replies) == 1485 - 38
    assert {reply.direct for reply in replies} == {True, False}


def test_the_command_rebuilds_the_shipped_model(corpora, tocsin, tmp_path):
    assert "macro" in tocsin("train", "replies", corpora, "--out", tmp_path / "built").stdout
    features = [reply_features(reply.text, reply.direct) for reply in labelled_replies(corpora, "dev")]
    built, shipped = (ReplyModel.load(path).stances(features) for path in (tmp_path / "built", WEIGHTS))
    assert np.mean(np.array(built) == np.array(shipped)) > 0.95
