"""The stances of a reply. Records import this, so it imports nothing heavy."""

from typing import Literal, get_args

ReplyStance = Literal["support", "deny", "query", "comment"]
REPLY_STANCES: tuple[ReplyStance, ...] = get_args(ReplyStance)
