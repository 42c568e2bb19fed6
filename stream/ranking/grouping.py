"""Decides which narratives make the claim of a post, and keeps what that is decided from."""

from collections.abc import Iterator

from retrieval.sketches import NEAR_COPY, Sketch
from stream.ranking import narratives
from stream.ranking.alerts import narrative_id_of
from stream.ranking.likeness import Likeness
from stream.ranking.looks import Looks
from stream.records.internal import Signature, key_of
from stream.settings import Settings
from stream.store.ledger import Ledger
from stream.store.schema import LinkRow, NarrativeRow, PostRow

# On a crowded subject every post is somewhat like every narrative, so the best must stand out from the next ten.
# Where there are fewer, they are taken to be as alike as is usual. The cap keeps a claim from splintering without end.
_RIVALS, _USUAL_RIVAL, _LEAST_CROWDING, _MOST_CROWDING = 10, 0.15, 0.1, 0.45
# Each post of a flood is another chance to merge it, and a wrong merge hides a whole alert.
_MORE_TO_MERGE = 0.15
_PROFILE_POSTS = 8


class Grouping:
    def __init__(self, ledger: Ledger, likeness: Likeness, looks: Looks, settings: Settings) -> None:
        self._ledger, self._likeness, self._looks, self._settings = ledger, likeness, looks, settings

    def homes(self, post: PostRow) -> list[NarrativeRow]:
        """Where the post belongs, and then any other narratives that it shows to make the same claim."""
        signature = signature_of(post)
        found = [self._linked(key) for key in (f"wording:{signature.wording}", _key("check", signature.check))]
        if signature.confirmed_in:
            found.append(narratives.current(self._ledger, narrative_id_of(signature.confirmed_in)))
        if not any(found) and signature.sketch:
            found = list(self._alike(signature.sketch, checked=post.fact_checked))
        # One picture may go with many claims, so it comes last, merges nothing and never outweighs a fact-check.
        if post.images and not (any(found) or post.fact_checked):
            pictured = filter(None, map(self._linked, self._looks.in_narratives(self._ledger, post.images)))
            found = [next((own for own in pictured if own.decision != "dismiss"), None)]
        distinct = {narrative.id: narrative for narrative in found if narrative}
        return list(distinct.values()) or [narratives.current(self._ledger, signature.wording)]

    def account(self, before: PostRow, post: PostRow) -> None:
        """Follows a post that joins, leaves or is worded anew, once its narratives have."""
        if _identity(before) == _identity(post):
            return
        if before.narrative_id:
            self._leave(before, self._ledger.narratives.get(before.narrative_id))
        if post.narrative_id:
            self._join(post, self._ledger.narratives.get(post.narrative_id))

    def hand_over(self, post: PostRow, source: NarrativeRow, target: NarrativeRow) -> None:
        """For each post of a merged narrative."""
        for link in self._links(post):
            if link.narrative_id == source.id:
                link.narrative_id = target.id
        if self._ledger.profiles.get(source.id).sketches.get(post.id):
            self._add_to_profile(post, target)

    def forget(self, narrative: NarrativeRow) -> None:
        self._set_profile(narrative, {})

    def note_activity(self, narrative: NarrativeRow, *, reread: bool = False) -> None:
        unknown = reread or self._likeness.lacks(narrative.id)
        sketches = self._ledger.profiles.get(narrative.id).sketches if unknown else None
        self._likeness.note(narrative.id, narrative.established, sketches)

    def _linked(self, key: str | None) -> NarrativeRow | None:
        name = self._ledger.links.get(key).narrative_id if key else None
        narrative = narratives.current(self._ledger, name) if name else None
        return narrative if narrative and narrative.post_count else None

    def _alike(self, sketch: str, *, checked: bool) -> Iterator[NarrativeRow]:
        ranked = self._likeness.nearest(self._ledger, sketch)
        rivals = [likeness for likeness, _, _ in ranked[1:]]
        crowding = (sum(rivals) + _USUAL_RIVAL * (_RIVALS - len(rivals))) / _RIVALS
        needed = self._settings.narrative_likeness + min(max(crowding, _LEAST_CROWDING), _MOST_CROWDING)
        for place, (likeness, name, profile) in enumerate(ranked[:2]):
            if likeness >= needed and (place == 0 or profile.likeness(ranked[0][2]) >= needed + _MORE_TO_MERGE):
                narrative = self._ledger.narratives.get(name)
                # A dismissal of something similar must not silence a claim that a fact-checker has rated false.
                if not (checked and narrative.decision == "dismiss"):
                    yield narrative

    def _links(self, post: PostRow) -> list[LinkRow]:
        return [self._ledger.links.get(key) for key in keys_of(post)]

    def _join(self, post: PostRow, narrative: NarrativeRow) -> None:
        for link in self._links(post):
            link.post_count += 1
            if link.key.startswith("phrases:"):
                narrative.burst |= self._completes_burst(link, post)
            # The reviewer who dismissed it did not see this fact-check, and must not silence its other posts.
            elif not (self._linked(link.key) or (narrative.decision == "dismiss" and link.key.startswith("check:"))):
                link.narrative_id = narrative.id
        self._looks.note(post.images or ())
        self._add_to_profile(post, narrative)

    def _leave(self, post: PostRow, narrative: NarrativeRow) -> None:
        for link in self._links(post):
            link.post_count -= 1
            link.recent = [copy for copy in link.recent or [] if copy[2] != post.id] or None
            if not link.post_count:
                link.narrative_id = None
        sketches = self._ledger.profiles.get(narrative.id).sketches
        if post.id in sketches:
            self._set_profile(narrative, {name: own for name, own in sketches.items() if name != post.id})
            members = map(self._ledger.posts.get, narrative.post_ids if len(sketches) == 1 else ())
            if heir := next((own for own in members if signature_of(own).sketch), None):
                self._add_to_profile(heir, narrative)

    def _completes_burst(self, link: LinkRow, post: PostRow) -> bool:
        if post.author_id is None:
            return False
        author = key_of(post.author_id)
        others = [copy for copy in link.recent or [] if copy[1] != author]
        link.recent = recent = sorted([*others, [post.created_at, author, post.id]])[-self._settings.burst_authors :]
        seconds = recent[-1][0] - recent[0][0]
        return len(recent) == self._settings.burst_authors and bool(seconds <= self._settings.burst_seconds)

    def _add_to_profile(self, post: PostRow, narrative: NarrativeRow) -> None:
        """A full profile stays as it is, so that a narrative cannot drift to another claim."""
        packed, sketches = signature_of(post).sketch, self._ledger.profiles.get(narrative.id).sketches
        if packed and len(sketches) < _PROFILE_POSTS and packed not in sketches.values():
            sketch = Sketch.of([packed]) if sketches else None
            if not (sketch and any(sketch.likeness(Sketch.of([own])) >= NEAR_COPY for own in sketches.values())):
                self._set_profile(narrative, sketches | {post.id: packed})

    def _set_profile(self, narrative: NarrativeRow, sketches: dict[str, str]) -> None:
        self._ledger.profiles.get(narrative.id).sketches = sketches
        self._likeness.note(narrative.id, narrative.established, sketches)


def signature_of(post: PostRow) -> Signature:
    assert post.signature
    return Signature(**post.signature)


def link_keys(signature: Signature) -> list[str]:
    keys = (_key(part, getattr(signature, part)) for part in ("wording", "check", "phrases"))
    return list(filter(None, keys))


def keys_of(post: PostRow) -> list[str]:
    return [*link_keys(signature_of(post)), *(post.images or ())]


def _key(part: str, value: str | None) -> str | None:
    return value and f"{part}:{value}"


def _identity(post: PostRow) -> object:
    return post.narrative_id, post.signature, post.images
