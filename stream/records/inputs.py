"""The events that Tocsin takes in. Unknown fields are ignored."""

from collections.abc import Mapping
from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, Field, ValidationError, model_validator

from stream.errors import describe
from stream.records.fields import Count, DateOrder, Id, Shallow, Text, Time


class Author(BaseModel):
    id: Id | None = None
    followers: Count | None = None
    verified: bool | None = None


class Post(BaseModel):
    """A post to score. With edited_at, a new version of the post with this id."""

    kind: Literal["post"] = "post"
    text: Text
    id: Id | None = None
    created_at: Time | None = None
    edited_at: Time | None = None
    title: Text | None = None
    url: Text | None = None
    lang: Id | None = None
    images: Annotated[list[Any] | str | None, Shallow] = None
    author: Author | None = None
    label: Annotated[Any, Shallow] = None

    @property
    def full_text(self) -> str:
        return f"{self.title}\n{self.text}" if self.title else self.text


class Comment(BaseModel):
    """A reply to a post."""

    kind: Literal["comment"] = "comment"
    post_id: Id
    text: Text
    id: Id | None = None
    parent_id: Id | None = None
    created_at: Time | None = None
    author: Author | None = None


class Engagement(BaseModel):
    """Either running totals for a post, or one action with its own id."""

    kind: Literal["engagement"] = "engagement"
    post_id: Id
    created_at: Time | None = None
    reposts: Count | None = None
    likes: Count | None = None
    replies: Count | None = None
    action: Literal["repost", "like"] | None = None
    id: Id | None = None

    @model_validator(mode="after")
    def _totals_or_action(self) -> Self:
        has_totals = any(total is not None for total in (self.reposts, self.likes, self.replies))
        if has_totals == (self.action is not None):
            raise ValueError("engagement needs either running totals (reposts, likes, replies) or one action")
        return self


class Delete(BaseModel):
    """Erases a post or, with post_id, one of its comments."""

    kind: Literal["delete"] = "delete"
    id: Id
    post_id: Id | None = None
    created_at: Time | None = None


class Review(BaseModel):
    """A decision. With confirm, claim may say what is false more plainly than the posts do."""

    decision: Literal["confirm", "dismiss", "undo"]
    reviewer: Annotated[str, Field(max_length=200)] | None = None
    note: Annotated[str, Field(max_length=4000)] | None = None
    claim: Annotated[str, Field(max_length=1000)] | None = None


class Feedback(Review):
    """A decision on an alert, or on the narrative of a post."""

    kind: Literal["feedback"] = "feedback"
    alert_id: Id | None = None
    post_id: Id | None = None
    id: Id | None = None
    created_at: Time | None = None

    @model_validator(mode="after")
    def _has_subject(self) -> Self:
        if self.alert_id is None and self.post_id is None:
            raise ValueError("feedback needs an alert_id or a post_id")
        return self


Event = Annotated[Post | Comment | Engagement | Delete | Feedback, Field(discriminator="kind")]

_KINDS: dict[str, type[Event]] = {
    "post": Post,
    "comment": Comment,
    "engagement": Engagement,
    "delete": Delete,
    "feedback": Feedback,
}


class InvalidEventError(ValueError):
    """The message is a dead letter's cause."""


def parse_event(fields: Mapping[str, Any], date_order: DateOrder | None = None) -> Event:
    kind = fields.get("kind", "post")
    if not isinstance(kind, str) or kind not in _KINDS:
        raise InvalidEventError(f"kind: {str(kind)[:40]!r} is not one of {', '.join(_KINDS)}")
    try:
        return _KINDS[kind].model_validate(fields, context=date_order)
    except ValidationError as error:
        raise InvalidEventError(describe(error)) from None
