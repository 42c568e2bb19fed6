"""What `--format` can name."""

from enum import StrEnum


class Format(StrEnum):
    CSV = "csv"
    TSV = "tsv"
    EXCEL = "excel"
    PARQUET = "parquet"
    JSON = "json"
    JSON_LINES = "jsonl"
    TEXT = "text"

    CONSTRAINT = "constraint"
    FNIR = "fnir"
    MONKEYPOX = "monkeypox"
    FAKENEWSNET = "fakenewsnet"
    PHEME = "pheme"
    MEDIAEVAL = "mediaeval"
    WEIBO = "weibo"
    RUMOUREVAL = "rumoureval"

    TWITTER = "twitter"
    BLUESKY = "bluesky"
    MASTODON = "mastodon"
    REDDIT = "reddit"
