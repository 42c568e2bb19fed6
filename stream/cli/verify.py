"""`tocsin verify`"""

from collections.abc import Iterable, Iterator

from retrieval.records import Evidence, Finding
from stream.cli import flags


def verify(
    files: flags.Files,
    as_json: flags.JsonFlag = False,
    columns: flags.MapFlag = None,
    encoding: flags.EncodingFlag = "utf-8",
    date_order: flags.DateOrderFlag = None,
    device: flags.DeviceFlag = None,
) -> None:
    """Check each post against the Wikipedia index, and give a verdict with its evidence."""
    from stream.cli.asking import ask
    from stream.knowledge import load_verifier, open_index

    settings = flags.start(device=device)
    index, options = open_index(settings), flags.read_options(columns, encoding, date_order)
    index.size()
    ask(files, options, load_verifier(settings, index).verify, vars if as_json else None, _rows)


def _rows(finding: Finding) -> list[tuple[str, str]]:
    return [("Verdict", finding.reason), *evidence_rows(finding.evidence)]


def evidence_rows(sentences: Iterable[Evidence]) -> Iterator[tuple[str, str]]:
    for sentence in sentences:
        source = ", ".join(filter(None, (sentence.title, sentence.section, sentence.url)))
        yield "Evidence" if sentence.decisive else "Related", f"{sentence.text} ({source})"
