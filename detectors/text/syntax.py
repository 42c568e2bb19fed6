"""spaCy's small English pipeline. PyPI does not carry it, so it comes from conda-forge."""

import asyncio
from functools import cache
from pathlib import Path

import spacy
from rattler import Client, Gateway
from rattler.package_streaming import download_and_extract

from detectors.errors import ModelError, first_line
from detectors.inference.cache import cached_folder

_PIPELINE = "spacy-model-en_core_web_sm"
_PIPELINE_VERSION = "3.8.0"


@cache
def spacy_pipeline(*, tagger_only: bool = True) -> spacy.language.Language:
    folder = cached_folder(f"{_PIPELINE}-{_PIPELINE_VERSION}", lambda draft: asyncio.run(_download(draft)))
    unused = ["parser", "senter", "ner", "lemmatizer"] if tagger_only else []
    return spacy.load(next(folder.rglob("config.cfg")).parent, exclude=unused)


async def _download(folder: Path) -> None:
    wanted = [f"{_PIPELINE} =={_PIPELINE_VERSION}"]
    try:
        package = (await Gateway().query(["conda-forge"], ["noarch"], wanted, recursive=False))[0][0]
        await download_and_extract(Client(), package.url, folder, package.sha256)
    # The library's errors have no common base.
    except Exception as error:
        raise ModelError(f"cannot download {_PIPELINE} from conda-forge: {first_line(error)}") from None
