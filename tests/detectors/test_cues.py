import pytest
from scipy.stats import spearmanr
from vaderSentiment.vaderSentiment import SentimentIntensityAnalyzer

from detectors.text import sentiment
from detectors.text.cues import BRANCHES
from detectors.text.features import features_of
from detectors.text.readability import syllables
from detectors.training.corpora import constraint


def test_the_branches_have_the_papers_sizes():
    assert {name: len(cues) for name, cues in BRANCHES.items()} == {"rhetorical": 4, "stance": 4, "elm": 10, "tpb": 9}


@pytest.mark.parametrize(
    ("cue", "text", "value"),
    [
        ("discourse", "However it failed because it rained", 2),
        ("attribution", "According to the mayor it rained", 1),
        ("elaboration", "Fruit such as plums", 1),
        ("sensational", "A shocking cover-up", 2),
        ("support", "Exactly I agree", 2),
        ("deny", "A hoax with no evidence", 2),
        ("query", "Why is this here", 2),
        ("comment", "I think it rained lol", 2),
        ("type_token_ratio", "rain rain rain stops", 0.5),
        ("tokens", "it's raining again", 3),
        ("sentence_length", "It rained. Then it stopped again!", 3),
        ("exclamation_ratio", "Rain again!", 0.5),
        ("question_ratio", "Rain again?", 0.5),
        ("capital_ratio", "RAIN rain", 0.5),
        ("urgency_ratio", "Urgent rain", 0.5),
        ("all_capital_words", "I SEE RAIN here", 2),
        ("valence", "good rain", 1.9),
        ("modality", "It must and will rain", 2),
        ("group_pronouns", "They hid our umbrellas", 2),
        ("social_references", "RT @one: rain says @two", 3),
        ("social_comparison", "Most people like rain", 1),
        ("certainty", "It definitely rains without question", 2),
        ("instructions", "Click here and share this", 2),
        ("directive_hashtags", "#WakeUp #JoinUs #rain", 2),
    ],
)
def test_each_cue_measures_its_own_thing(cue, text, value):
    assert getattr(features_of(text).cues, cue) == pytest.approx(value)
    assert getattr(features_of("the plum").cues, cue) != pytest.approx(value)


@pytest.mark.parametrize(("word", "count"), [("cat", 1), ("made", 1), ("table", 2), ("wanted", 2), ("vaccination", 4)])
def test_syllables(word, count):
    assert syllables(word) == count


def test_cps_follows_the_formula_on_the_text_without_links_and_mentions():
    prose = "The huge cat sat, happy."
    cps = features_of(f"@someone {prose} https://example.org/x").cps
    compound = SentimentIntensityAnalyzer().polarity_scores(prose)["compound"]
    assert cps.complexity == pytest.approx(0.39 * 5 + 11.8 * 6 / 5 - 15.59)
    assert cps.emotion == pytest.approx(2, abs=0.3)
    assert cps.virality == pytest.approx((abs(compound) + 2 + len(prose)) / 3)
    assert cps.total == pytest.approx(0.2 * cps.complexity + 0.4 * cps.emotion + 0.4 * cps.virality)


def test_vader_gets_a_long_text_in_short_pieces_and_whole(monkeypatch):
    pieces = []
    monkeypatch.setattr(
        SentimentIntensityAnalyzer, "polarity_scores", lambda _, piece: pieces.append(piece) or {"compound": 0.5}
    )
    text = "good words " * 2000 + "x" * 5000
    assert sentiment.compound(text) == 0.5
    assert "".join(pieces) == text
    assert max(map(len, pieces)) <= 600


def test_cps_keeps_the_order_that_spacys_tagger_gives(corpora):
    from detectors.text.syntax import spacy_pipeline

    posts = [features_of(example.text) for example in list(constraint(corpora))[-1500:]]
    docs = spacy_pipeline().pipe(post.text.prose for post in posts)
    tagged = [
        post.cps._replace(emotion=sum(t.pos_ == "ADJ" for t in doc)) for post, doc in zip(posts, docs, strict=True)
    ]
    assert spearmanr([cps.total for cps in tagged], [post.cps.total for post in posts]).statistic >= 0.999
