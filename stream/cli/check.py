"""`tocsin check`"""

import sys
from typing import Annotated

import typer

from stream.cli import flags
from stream.cli.claims import match_rows
from stream.cli.display import print_rows
from stream.errors import SourceError
from stream.records.fields import MAX_TEXT_CHARACTERS
from stream.records.inputs import InvalidEventError, parse_event


def check(
    text: Annotated[str, typer.Argument(help="A post's text, or - to read it from standard input.")],
    followers: Annotated[int | None, typer.Option(help="The author's followers, for the propagation score.")] = None,
    model: flags.ModelFlag = None,
    threshold: flags.ThresholdFlag = None,
    device: flags.DeviceFlag = None,
    as_json: flags.JsonFlag = False,
) -> None:
    """Score one text and explain the result."""
    from stream.knowledge import load_sketcher, load_tellers
    from stream.records.internal import Origin, Received, Scored
    from stream.stages.detect import detect, load_detector
    from stream.stages.features import extract_features

    settings = flags.start(model=model, threshold=threshold, device=device)
    try:
        text = sys.stdin.read(MAX_TEXT_CHARACTERS + 1) if text == "-" else text
        post = parse_event({"text": text, "author": {"followers": followers}})
    except (InvalidEventError, UnicodeError) as error:
        raise SourceError(str(error)) from None
    received = Received(post, id="check", time=0.0, origin=Origin("check", 1))
    detector = load_detector(settings, threads=1)
    tellers = load_tellers(settings, 1, load_sketcher(settings, 1, detector))
    (scored,) = detect(detector, extract_features([received]), tellers)
    assert isinstance(scored, Scored)
    score, parts = scored.score, scored.score.cps_components
    if as_json:
        print(score.to_json().decode())
        return
    print_rows([
        ("Result", "not judged" if score.probability is None else "flagged" if score.flagged else "not flagged"),
        ("Probability", "none" if score.probability is None else f"{score.probability:.1%} (tier {score.tier})"),
        *(("" if position else "Why", reason) for position, reason in enumerate(score.reasons)),
        *match_rows(score.matches),
        ("CPS", f"{score.cps:.1f}, percentile {score.cps_percentile:.0f} (complexity {parts.complexity:.1f}, "
                f"emotion {parts.emotion:.1f}, virality {parts.virality:.1f})"),
        ("Propagation", f"{score.propagation:.2f}"),
        ("Model", score.model),
    ])  # fmt: skip
