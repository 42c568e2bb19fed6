"""Saves invented records in the formats that Tocsin reads."""

import csv
import io
import json
import tarfile
import zipfile
from datetime import datetime
from pathlib import Path


def save(files, root="."):
    """Takes bytes, text, or anything else as JSON."""
    for name, content in files.items():
        (path := Path(root, name)).parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(as_bytes(content))
    return Path(root)


def as_bytes(content):
    if isinstance(content, bytes):
        return content
    return (content if isinstance(content, str) else json.dumps(content)).encode()


def json_lines(records):
    return "".join(json.dumps(record) + "\n" for record in records).encode()


def table(rows, **dialect):
    csv.writer(text := io.StringIO(), **dialect).writerows(rows)
    return text.getvalue().encode()


def workbook(**sheets):
    from xlsxwriter import Workbook

    with Workbook(content := io.BytesIO(), {"in_memory": True, "default_date_format": "dd/mm/yy hh:mm"}) as book:
        book.set_properties({"created": datetime.fromisoformat("2024-01-01")})
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for number, row in enumerate(rows):
                sheet.write_row(number, 0, row)
    return content.getvalue()


def parquet(columns):
    import pyarrow.parquet

    pyarrow.parquet.write_table(pyarrow.table(columns), content := io.BytesIO())
    return content.getvalue()


def zipped(files):
    with zipfile.ZipFile(content := io.BytesIO(), "w") as archive:
        for name, own in files.items():
            archive.writestr(zipfile.ZipInfo(name), as_bytes(own), zipfile.ZIP_DEFLATED)
    return content.getvalue()


def tarred(files, links=()):
    with tarfile.open(fileobj=(content := io.BytesIO()), mode="w") as archive:
        for name, kind, target in links:
            entry = tarfile.TarInfo(name)
            entry.type, entry.linkname = kind, target
            archive.addfile(entry)
        for name, own in files.items():
            entry = tarfile.TarInfo(name)
            entry.size = len(as_bytes(own))
            archive.addfile(entry, io.BytesIO(as_bytes(own)))
    return content.getvalue()
