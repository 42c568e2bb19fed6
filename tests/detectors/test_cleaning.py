import pytest
from hypothesis import given
from hypothesis import strategies as st

from detectors.text.cleaning import clean
from detectors.text.features import features_of
from detectors.text.lookalikes import canonical

PLAIN = "Vaccines cause harm, OK? I say so"


def shifted(text, lower, upper):
    """The text in one of Unicode's styled alphabets."""
    return "".join(
        chr(lower + ord(c) - ord("a")) if c.islower() else chr(upper + ord(c) - ord("A")) if c.isupper() else c
        for c in text
    )


DISGUISES = {
    "zero width": "\u200b".join(PLAIN),
    "soft hyphens and joiners": PLAIN.replace("a", "a\u00ad").replace("s", "\u2060s\u200d\ufe0f"),
    "direction marks": f"\u202e{PLAIN}\u202c",
    "tag characters": PLAIN.replace("c", "c\U000e0041"),
    "cyrillic": PLAIN.translate(str.maketrans("aceosyOKI", "асеоѕуОКІ")),
    "greek": PLAIN.translate(str.maketrans("oaOKI", "οαΟΚΙ")),
    "bold": shifted(PLAIN, 0x1D41A, 0x1D400),
    "bold script": shifted(PLAIN, 0x1D4EA, 0x1D4D0),
    "monospace": shifted(PLAIN, 0x1D68A, 0x1D670),
    "full width": shifted(PLAIN, 0xFF41, 0xFF21),
    "circled": shifted(PLAIN, 0x24D0, 0x24B6),
    "parenthesised": shifted(PLAIN, 0x249C, 0x1F110),
    "small capitals": PLAIN.translate(str.maketrans("aceinsuhrmyo", "ᴀᴄᴇɪɴꜱᴜʜʀᴍʏᴏ")),
    "struck through": "".join(c + "\u0336" for c in PLAIN),
}


@pytest.mark.parametrize("disguise", DISGUISES)
def test_a_disguise_changes_no_feature(disguise):
    assert features_of(DISGUISES[disguise]) == features_of(PLAIN)


@pytest.mark.parametrize("text", ["Сегодня в городе хорошая погода", "Καλημέρα σε όλους", "café naïve São Paulo"])
def test_real_foreign_writing_is_left_alone(text):
    assert canonical(text) == text


def test_links_and_mentions_are_counted_and_removed():
    text = clean("@a_b @c@mastodon.example see https://x.example/a?b=1 and _URL_ or mail me@home &amp; go")
    assert (text.prose, text.links, text.mentions, text.is_reply) == ("see and or mail me@home & go", 2, 2, True)


@pytest.mark.parametrize(
    "marked",
    [
        "It cost 1,000 lives, they say",
        "It cost 1000 lives\n\tthey say https://t.co/abc",
        "RT @someone: It cost 1000 lives they say",
        "It cost 1000 lives ?? they say \ufffd",
        "It cost 1000 lives :face_with_tears_of_joy: they say",
        "[NAME] It cost 1000 lives they say",
    ],
)
def test_corpus_artefacts_never_reach_a_model(marked):
    assert clean(marked).plain == "It cost 1000 lives they say"


def test_the_encoder_sees_no_emoji_hash_sign_or_final_full_stop():
    assert clean("#Wow 😂 it's true.").encoder_text == "Wow it's true"


@given(st.text(st.characters(codec=None), max_size=200))
def test_any_text_has_finite_features(text):
    features = features_of(text)
    assert all(abs(value) < 1e6 for value in (*features.cues, features.cps.total))


@given(st.text(max_size=60), st.data())
def test_a_zero_width_space_anywhere_changes_nothing(text, data):
    position = data.draw(st.integers(0, len(text)))
    assert clean(text[:position] + "\u200b" + text[position:]) == clean(text)
