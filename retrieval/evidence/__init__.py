"""From a post to a verdict: its checkable sentences, queries, the sentences found, and what they imply."""
