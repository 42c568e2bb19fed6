"""The team's rules for what deserves an alert."""

from bisect import bisect_right

from detectors.text.cleaning import clean
from retrieval.records import Match
from stream.settings import Settings
from stream.store.schema import NarrativeRow, PostRow


class Policy:
    def __init__(self, settings: Settings) -> None:
        self.settings, self._escalations = settings, sorted(settings.alert_escalations)
        self._watched = [_spaced(term) for term in settings.watched_terms]

    def admits(self, post: PostRow) -> bool:
        """Whether a post belongs in a narrative."""
        suspect = (post.flagged or post.disputed) and post.author_id not in self.settings.trusted_authors
        return post.text is not None and (suspect or post.reviewed)

    def watches(self, text: str) -> bool:
        words = _spaced(text) if self._watched else ""
        return any(term in words for term in self._watched)

    def level(self, size: int) -> int:
        """How many of the thresholds for escalation it has passed."""
        return bisect_right(self._escalations, size)

    def cause(self, narrative: NarrativeRow) -> str | None:
        """Why it should have an alert, if it should."""
        if narrative.decision == "dismiss" or not narrative.post_count:
            return None
        if narrative.decision == "confirm":
            return "Opened because a reviewer confirmed it."
        if narrative.flagged_count and (cause := self._cause_if_flagged(narrative)):
            return cause
        if narrative.disputed_count and (self.settings.alert_disputed or narrative.flagged_count):
            return "Opened because it is growing fast and its replies dispute it."
        return None

    def _cause_if_flagged(self, narrative: NarrativeRow) -> str | None:
        check = flagging_match(narrative)
        # A confirmation that was taken back may still stand in the scores of its posts.
        if check and not (check.alert_id and narrative.decided_at is not None):
            return "Opened because it matches a fact-check."
        if narrative.watched_count:
            return "Opened because it has a watched term."
        if narrative.authors >= self.settings.alert_authors:
            return f"Opened when {narrative.authors} authors had posted it (a post without an author counts as one)."
        if narrative.reach >= self.settings.alert_reach:
            return f"Opened when it had reached {narrative.reach:,} reposts, likes and replies."
        if narrative.propagation >= self.settings.alert_propagation:
            return f"Opened because it is predicted to spread further than {narrative.propagation:.0%} of posts."
        return None


def flagging_match(narrative: NarrativeRow) -> Match | None:
    return Match(**narrative.matches[0]) if narrative.checked_post and narrative.matches else None


def _spaced(text: str) -> str:
    """Whole words, whatever their case, punctuation or look-alike letters."""
    words = (word.removesuffix("'s") for word in clean(text).words)
    return f" {' '.join(words)} "
