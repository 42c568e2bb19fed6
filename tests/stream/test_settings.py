from pathlib import Path

import pytest

from stream.errors import SettingsError
from stream.settings import Settings, load_settings


def test_flags_beat_variables_which_beat_the_file(monkeypatch):
    Path("tocsin.toml").write_text("\ufeffworkers = 1\nalert_authors = 1\nalert_reach = 1\n", encoding="utf-8")
    monkeypatch.setenv("TOCSIN_WORKERS", "2")
    monkeypatch.setenv("TOCSIN_ALERT_AUTHORS", "2")
    settings = load_settings(workers=3, threshold=None)
    assert (settings.workers, settings.alert_authors, settings.alert_reach) == (3, 2, 1)


@pytest.mark.parametrize(
    ("content", "named"), [("treshold = 0.5", "treshold"), ("threshold = 7", "less than 1"), ("= 1", "not TOML")]
)
def test_a_mistake_in_the_file_is_named(content, named):
    Path("tocsin.toml").write_text(content)
    with pytest.raises(SettingsError, match=named):
        load_settings()


def test_every_setting_is_documented():
    page = (Path(__file__).parents[2] / "docs" / "settings.md").read_text(encoding="utf-8")
    assert [name for name in Settings.model_fields if f"`{name}`" not in page] == []
