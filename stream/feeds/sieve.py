"""Decides which of a feed's events are passed on: the posts that the filters let in, and all that is about them."""

import re
from collections.abc import Collection

from detectors.text.cleaning import clean
from stream.errors import SettingsError
from stream.feeds.tally import Skip
from stream.feeds.trail import Trail
from stream.ranking.policy import Policy
from stream.records.inputs import Comment, Delete, Engagement, Event, Post
from stream.settings import Settings

_LANGUAGE_TAG = re.compile(r"[a-z]{2,3}(-[a-z0-9]+)*")


class Filters:
    def __init__(self, keywords: Collection[str] = (), languages: Collection[str] = ()) -> None:
        self._languages = [own.strip().lower() for given in languages for own in given.split(",")]
        if not all(map(_LANGUAGE_TAG.fullmatch, self._languages)):
            raise SettingsError("--lang takes a language's code, such as en or pt-BR")
        if not all(clean(keyword).words for keyword in keywords):
            raise SettingsError("a --keyword needs a word that is not a link or a mention")
        # Keywords are matched as watched terms are.
        self._keywords = Policy(Settings.model_construct(watched_terms=tuple(keywords))) if keywords else None

    def objection(self, post: Post) -> Skip | None:
        """A post that states no language may be in any."""
        stated = f"{post.lang}-".lower()
        if post.lang and self._languages and not any(stated.startswith(f"{own}-") for own in self._languages):
            return Skip.LANGUAGE
        return Skip.KEYWORD if self._keywords and not self._keywords.watches(post.full_text) else None


def sift(event: Event, filters: Filters, trail: Trail) -> Skip | None:
    """Why it is skipped, if it is. Points a reply, and a reply's delete, at the post of their thread."""
    assert event.id is not None
    thread = trail.post_of(event.id)
    match event:
        # Every delete is passed on, since its post may have come another way.
        case Delete():
            event.post_id = None if thread == event.id else thread
        case Engagement():
            return None if trail.post_of(event.post_id) == event.post_id else Skip.UNFOLLOWED
        case Post() if thread:
            return None if event.edited_at else Skip.REPEAT
        case Post():
            if objection := filters.objection(event):
                return objection
            trail.add(event.id, event.id)
        case Comment() if thread:
            return Skip.REPEAT
        case Comment():
            if not (thread := trail.post_of(event.post_id)):
                return Skip.UNFOLLOWED
            event.post_id = thread
            trail.add(event.id, thread)
    return None
