"""Reads tables: a header that names the columns, then a record a row."""
