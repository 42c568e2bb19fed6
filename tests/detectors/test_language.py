import pytest

from detectors.text.features import features_of


@pytest.mark.parametrize(
    "text",
    [
        "Las vacunas causan autismo y el gobierno lo sabe",
        "Las vacunas causan autismo",
        "Le vaccin tue les enfants",
        "Die Impfung macht krank",
        "A vacina do covid mata as pessoas",
        "Il vaccino COVID uccide i bambini",
        "vaksin itu berbahaya",
        "вакцина убивает",
        "疫苗有毒",
        "COVID-19 ワクチンは危険です",
        "اللقاح خطير جدا",
        "कोरोना का टीका खतरनाक है",
    ],
)
def test_other_languages_are_recognised(text):
    assert features_of(text).language != "en"


@pytest.mark.parametrize(
    "text",
    [
        "Chloroquine cures COVID-19.",
        "Yup. Monkeypox is airborne af",
        "Oh ok sorry",
        "vaxx kills",
        "#plandemic #scamdemic #nomasks #novax",
        "Café in São Paulo closed by the mayor",
        "The word 疫苗 means vaccine in Chinese",
        "lol idk bruh thats sus ngl",
    ],
)
def test_short_or_slangy_english_stays_english(text):
    assert features_of(text).language == "en"


@pytest.mark.parametrize(
    ("declared", "language"),
    [("fr", "fr"), ("pt-BR", "pt-BR"), ("en-GB", "en"), ("EN", "en"), ("und", "en"), ("qme", "en")],
)
def test_a_declared_foreign_language_is_believed(declared, language):
    assert features_of("The train is late", declared).language == language


def test_declared_english_is_checked():
    assert features_of("Le vaccin tue les enfants", "en").language == "fr"
