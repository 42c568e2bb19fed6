"""`tocsin report`"""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import orjson
import typer

from stream.cli import flags
from stream.cli.display import print_rows
from stream.drivers.embedded.run_folder import REPORT_FILE
from stream.report.options import Budget, ReportOptions

if TYPE_CHECKING:
    from stream.report.findings import Findings

BudgetFlag = Annotated[
    str | None, typer.Option(metavar="N[/PERIOD]", help="Recommend a threshold for this many alerts, as in 20/day.")
]


def report(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="A replay's folder.")],
    budget: BudgetFlag = None,
    misinformation: flags.MisinformationFlag = None,
    as_json: flags.JsonFlag = False,
) -> None:
    """Write a replay's report again, for another alert budget or reading of its labels."""
    from stream.report.page import write_report

    findings = write_report(folder, report_options(misinformation, budget))
    if as_json:
        print(orjson.dumps(findings, vars).decode())
    else:
        print_rows(report_rows(findings, folder))


def report_options(misinformation: list[str] | None, budget: str | None) -> ReportOptions:
    return ReportOptions(misinformation or (), None if budget is None else Budget.parse(budget))


def report_rows(findings: "Findings", folder: Path) -> list[tuple[str, str]]:
    from stream.report.page import percent

    rows = []
    if findings.labelled:
        rates = findings.labelled.rates
        shares = {"precision": rates.precision, "recall": rates.recall, "false alarms": rates.false_alarms}
        rows.append(
            ("By the labels", ", ".join(f"{name} {percent(own)}" for name, own in shares.items() if own is not None))
        )
    if findings.labels_note:
        rows.append(("Labels not used", f"{findings.labels_note}, here or to `tocsin report {folder}`"))
    if findings.advice:
        rows.append((f"Budget of {findings.advice.budget}", findings.advice.text))
    return [*rows, ("Report", str(folder / REPORT_FILE))]
