"""PHEME and RumourEval: a folder a thread, with a JSON file for its source and for each reply."""

from functools import partial
from pathlib import Path

from stream.sources.corpora.documents import FileRows, annotations_in, json_files, rows_of
from stream.sources.platforms import reddit, twitter_v1
from stream.sources.platforms.events import Fields, converter, post_or_comment, present
from stream.sources.rows import ReadOptions

SOURCES = ("source-tweet", "source-tweets")
REPLIES = ("reactions", "replies")
ANNOTATION = "annotation.json"
KEY_FILES = "*-key.json"

_RUMOUR = {"rumours": "rumour", "rumour": "rumour", "non-rumours": "non-rumour", "nonrumour": "non-rumour"}
_LABEL_OF_VERACITY = {"false": "fake", "true": "real"}


class ThreadFolders:
    def __init__(self, root: Path, options: ReadOptions) -> None:
        self._root, self._options = root, options
        self._keys: dict[Path, tuple[Fields, Fields]] = {}

    def read(self, folder: Path) -> FileRows:
        stances, veracities = self._keys_over(folder.parent)
        labels = _pheme_labels(folder)
        if veracity := veracities.get(folder.name):
            labels |= {"label": _LABEL_OF_VERACITY.get(str(veracity), veracity), "veracity": veracity}
        for names, convert in ((SOURCES, partial(_source, labels)), (REPLIES, partial(_reply, folder.name, stances))):
            for path in (path for name in names for path in json_files(folder / name)):
                yield from rows_of(path, converter("thread")(convert), self._options)

    def _keys_over(self, folder: Path) -> tuple[Fields, Fields]:
        """RumourEval's stances of replies and veracities of threads, from the key files here and above."""
        if not folder.is_relative_to(self._root):
            return {}, {}
        if folder not in self._keys:
            stances, veracities = self._keys_over(folder.parent) if folder != self._root else ({}, {})
            for key in map(annotations_in, sorted(folder.glob(KEY_FILES))):
                stances = stances | _mapping(key.get("subtaskaenglish"))
                veracities = veracities | _mapping(key.get("subtaskbenglish"))
            self._keys[folder] = stances, veracities
        return self._keys[folder]


def _mapping(value: object) -> Fields:
    return value if isinstance(value, dict) else {}


def _pheme_labels(folder: Path) -> Fields:
    notes = annotations_in(folder / ANNOTATION) if (folder / ANNOTATION).is_file() else {}
    labels = present(label=_RUMOUR.get(folder.parent.name) or _RUMOUR.get(str(notes.get("is_rumour"))))
    if "misinformation" in notes:
        # Numbers and strings are mixed.
        is_false, is_true = (str(notes.get(name)) == "1" for name in ("misinformation", "true"))
        labels["veracity"] = "unverified" if is_false == is_true else "false" if is_false else "true"
    return labels


def _words(record: Fields) -> list[Fields]:
    # These were crawled after the fact, whatever stamp they bear.
    crawled = {name: value for name, value in record.items() if name != "timestamp_ms"}
    # The replies nested in a Reddit comment have files of their own.
    return reddit.events_of(record)[:1] if reddit.recognises(record) else [twitter_v1.own_words(crawled)]


def _source(labels: Fields, record: Fields) -> list[Fields]:
    return [post_or_comment(words, None) | labels for words in _words(record)]


def _reply(thread: str, stances: Fields, record: Fields) -> list[Fields]:
    return [
        post_or_comment(words, words.get("parent_id", thread), thread) | present(stance=stances.get(words["id"]))
        for words in _words(record)
        if words["id"] != thread
    ]
