"""Writes a replay's report: one page, with no script, that loads nothing."""

from functools import cache
from pathlib import Path

from jinja2 import Environment, PackageLoader, StrictUndefined

from stream.drivers.embedded.run_folder import REPORT_FILE, write_file
from stream.report import charts
from stream.report.accuracy import RARE_SHARE
from stream.report.findings import Findings, find
from stream.report.options import ReportOptions
from stream.report.results import open_results
from stream.report.scales import duration


def write_report(folder: Path, options: ReportOptions) -> Findings:
    with open_results(folder) as results:
        findings = find(results, options)
    context = vars(findings) | {"name": folder.resolve().name, "charts": charts, "rare_share": RARE_SHARE}
    write_file(folder / REPORT_FILE, templates().get_template("report.html").render(context).encode(errors="replace"))
    return findings


@cache
def templates() -> Environment:
    """All compiled, which takes longer than filling them in."""
    own = Environment(loader=PackageLoader(__package__), autoescape=True, undefined=StrictUndefined, trim_blocks=True)
    own.filters |= {"count": "{:,}".format, "percent": percent, "moment": charts.moment, "duration": duration}
    for name in own.list_templates():
        own.get_template(name)
    return own


def percent(share: float | None) -> str:
    if share is None:
        return "\u2013"
    return f"{share:.2%}" if 0 < share < 0.01 else f"{share:.1%}".replace(".0%", "%")
