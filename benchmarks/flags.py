"""The flag that most benchmarks share."""

from pathlib import Path
from typing import Annotated

import typer

Corpora = Annotated[Path, typer.Option(envvar="CORPORA", exists=True, help="The corpora that the model card lists.")]
