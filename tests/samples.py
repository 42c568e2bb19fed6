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
