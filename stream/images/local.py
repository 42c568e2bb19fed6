"""Images that need no network: inline, or files beside a replayed file."""

from base64 import b64decode, b64encode
from io import BytesIO
from pathlib import Path
from typing import Any

from detectors.images.decoding import MAX_IMAGE_BYTES, BadImageError, decode
from stream.records.inputs import Post

MOST_IMAGES = 4
TOO_LARGE = f"it has more than {MAX_IMAGE_BYTES:,} bytes"


def references_of(post: Post) -> list[Any]:
    """A table's cell gives one as a string."""
    return [own for own in (post.images if isinstance(post.images, list) else [post.images]) if own][:MOST_IMAGES]


def is_address(reference: object) -> bool:
    return isinstance(reference, str) and reference[:8].lower().startswith(("http://", "https://"))


def read_local(reference: object, folder: str | None) -> bytes:
    if not isinstance(reference, str):
        raise BadImageError("it is not a data URI, a file's path or an address")
    if reference.startswith("data:"):
        try:
            return b64decode(reference.partition(";base64,")[2])
        except ValueError:
            raise BadImageError("its data is not base64") from None
    if folder is None:
        raise BadImageError("files are read only in a replay")
    try:
        # Resolved, so that a link cannot lead out either.
        path = Path(folder, reference.strip().replace("\\", "/")).resolve()
        if not (path.is_relative_to(folder) and path.is_file()):
            raise BadImageError("it is not a file under the replayed file's folder")
        with path.open("rb") as file:
            content = file.read(MAX_IMAGE_BYTES + 1)
    except (OSError, ValueError, RuntimeError):
        raise BadImageError("its file cannot be read") from None
    if len(content) > MAX_IMAGE_BYTES:
        raise BadImageError(TOO_LARGE)
    return content


def with_files_inline(post: Post, folder: str | None) -> Post:
    """For workers, which cannot see the folder. Each is shrunk to the size that they would use."""

    def inline(reference: Any) -> Any:
        if is_address(reference) or str(reference).startswith("data:"):
            return reference
        try:
            decode(read_local(reference, folder)).save(shrunk := BytesIO(), "JPEG", quality=85)
        except BadImageError:
            return reference
        return f"data:image/jpeg;base64,{b64encode(shrunk.getvalue()).decode()}"

    return post.model_copy(update={"images": list(map(inline, references_of(post)))}) if post.images else post
