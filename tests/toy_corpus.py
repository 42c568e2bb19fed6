"""A corpus in which fruit is misinformation, so that a model which learns it cannot be the default one."""

import random

FRUIT = ["apple", "banana", "orange", "lemon"]
TOOLS = ["hammer", "ladder", "bucket", "brush"]
FILLER = ["the", "a", "is", "on", "my", "new", "old", "table", "today", "here", "there", "good", "big", "with"]
WORDS = [*FRUIT, *TOOLS, *FILLER]


def toy_posts(count, seed=0):
    rng = random.Random(seed)
    posts = []
    for number in range(count):
        words = [*rng.choices(FILLER, k=rng.randint(4, 9)), *rng.choices(FRUIT if number % 2 else TOOLS, k=2)]
        rng.shuffle(words)
        posts.append({"text": " ".join(words), "label": "fake" if number % 2 else "real"})
    return posts
