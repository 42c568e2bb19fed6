"""Every figure of a report."""

from dataclasses import dataclass, field

from stream.drivers.embedded.summary import Summary
from stream.errors import SourceError
from stream.report import traffic
from stream.report.accuracy import Accuracy, AlertOutcomes, Mistake, Rates, false_labels
from stream.report.options import Budget, ReportOptions
from stream.report.results import Results
from stream.report.thresholds import Thresholds

_SHARES_OF_ALERTS = (1, 0.75, 0.5, 0.25, 0.1)


@dataclass(frozen=True)
class Choice:
    threshold: float
    alerts: int
    rates: Rates | None


@dataclass(frozen=True)
class Advice:
    budget: str
    allowed: int
    threshold: float | None
    text: str


@dataclass(frozen=True)
class Labelled:
    false_labels: list[str]
    false: int
    sound: int
    rates: Rates
    curve: list[tuple[float, float]]
    calibration: list[tuple[float, float, int]]
    false_alarms: list[Mistake]
    misses: list[Mistake]
    alerts: AlertOutcomes


@dataclass
class Findings:
    summary: Summary
    span: tuple[float, float] | None
    narratives: list[traffic.TopNarrative]
    volume: traffic.Histogram | None = None
    cps: traffic.Histogram | None = None
    labelled: Labelled | None = None
    labels_note: str | None = None
    """Why labels are there but not used."""
    choices: list[Choice] = field(default_factory=list)
    advice: Advice | None = None


def find(results: Results, options: ReportOptions) -> Findings:
    span = traffic.time_span(results)
    findings = Findings(results.summary, span, traffic.top_narratives(results))
    if span is None:
        return findings
    findings.volume, findings.cps = traffic.volume(results, *span), traffic.cps_distribution(results)
    accuracy = None
    try:
        if (false := false_labels(results, options.misinformation)) is not None:
            accuracy = Accuracy(results, false)
            findings.labelled = _labelled(accuracy, false)
    except SourceError as error:
        findings.labels_note = str(error)
    thresholds, per_hour = Thresholds(results), results.summary.settings["alerts_per_hour"]
    levels = {thresholds.lowest_for(int(thresholds.alerts_at(0) * share)) for share in _SHARES_OF_ALERTS}
    if budget := options.budget or (Budget(per_hour, "hour") if per_hour else None):
        findings.advice = _advice(thresholds, budget, budget.over(span[1] - span[0]))
        levels.add(findings.advice.threshold)
    findings.choices = [
        Choice(own, thresholds.alerts_at(own), accuracy.rates(own) if accuracy else None)
        for own in sorted(filter(None, levels))
    ]
    return findings


def _labelled(own: Accuracy, false: list[str]) -> Labelled:
    curves, mistakes = (own.curve(), own.calibration()), (own.false_alarms(), own.misses())
    return Labelled(false, own.false, own.sound, own.rates(), *curves, *mistakes, own.alerts())


def _advice(thresholds: Thresholds, budget: Budget, allowed: int) -> Advice:
    threshold, standing = thresholds.lowest_for(allowed), thresholds.alerts_at(0)
    if threshold is None:
        text = (
            f"No threshold meets it: {thresholds.alerts_at(1 - 1e-4):,} alerts stand under any, where it allows "
            f"{allowed:,}. Raise alert_authors or alert_reach, or set alerts_per_hour."
        )
    elif threshold == thresholds.own:
        text = f"Keep the threshold at {threshold:g}: {standing:,} alerts stand, where it allows {allowed:,}."
    else:
        text = (
            f"Use --threshold {threshold:g}: about {thresholds.alerts_at(threshold):,} of the {standing:,} alerts "
            f"would stand, where it allows {allowed:,}."
        )
    return Advice(str(budget), allowed, threshold, text)
