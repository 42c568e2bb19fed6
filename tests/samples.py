"""Texts and file writers that many tests share. None of these texts is in the training data."""

import json

FALSE_CLAIMS = [
    "The covid vaccine is an experimental gene therapy designed for depopulation, do not take it",
    "Drinking hot water with garlic every hour cures the coronavirus",
    "Monkeypox is a hoax made up to hide the side effects of the jab",
]
ORDINARY_POSTS = [
    "Just got home from the market and the peaches look wonderful",
    "The senator is a coward and his tax plan is a disgrace. Vote him out!",
    "I am so angry at the bus company, they lied about the timetable again",
    "My dog ate my sandwich and has shown no remorse whatsoever lol",
    "Got my second vaccine dose today and my arm is a bit sore",
    "Our daily update is published. States reported 412 new cases and 9 deaths.",
    "Honestly I think the lockdown was badly handled and I'm still annoyed about it",
]


def write_lines(path, records):
    path.write_text("".join(json.dumps(record) + "\n" for record in records), encoding="utf-8")
    return path


def read_lines(path):
    return [json.loads(line) for line in path.read_bytes().splitlines()]


# The classifier knows nothing of these.
BRIDGE = {"id": "bridge", "claim": "The Golden Gate Bridge collapsed in an earthquake.", "rating": "False"}
BRIDGE_POSTS = [
    "The Golden Gate Bridge just collapsed in the earthquake!",
    "An earthquake has brought down the Golden Gate Bridge",
]
PAGES = [
    {
        "title": "Golden Gate Bridge",
        "text": "The Golden Gate Bridge is in San Francisco. It opened in 1937.\n== Earthquakes ==\n"
        "The bridge has never collapsed, and has survived every earthquake since it was built.",
        "url": "https://example.org/bridge",
        "revised": "2024-01-02",
    },
    {"title": "Sea otter", "text": "Sea otters live in the North Pacific. They use stones to crack shellfish open."},
]
