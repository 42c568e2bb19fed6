"""UEEI: a post judged with its comments and with evidence."""
