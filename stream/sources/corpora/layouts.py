"""The corpora that are folders, known by what a folder holds."""

from collections.abc import Callable, Collection
from functools import partial
from pathlib import Path
from typing import NamedTuple

from stream.sources.corpora import fakenewsnet, threads, weibo
from stream.sources.corpora.documents import FileRows
from stream.sources.formats import Format
from stream.sources.rows import ReadOptions

ONLY_FOLDERS = (Format.WEIBO, Format.RUMOUREVAL)


class FolderLayout(NamedTuple):
    formats: Collection[Format]
    marks: Collection[str]
    """A folder with an entry of one of these names has this layout."""
    others: Collection[str]
    """The other entries that `read` accounts for."""
    read: Callable[[Path], FileRows]


def layouts_under(root: Path, options: ReadOptions) -> list[FolderLayout]:
    layouts = (
        FolderLayout(
            (Format.PHEME, Format.RUMOUREVAL),
            threads.SOURCES,
            (*threads.REPLIES, threads.ANNOTATION, "structure.json"),
            threads.ThreadFolders(root, options).read,
        ),
        FolderLayout(
            (Format.FAKENEWSNET,),
            (fakenewsnet.ARTICLE,),
            (fakenewsnet.TWEETS,),
            partial(fakenewsnet.read_article, options=options),
        ),
        FolderLayout(
            (Format.WEIBO,), (weibo.POSTS,), weibo.LABEL_OF_RESPONSES, partial(weibo.read_weibo, options=options)
        ),
    )
    return [own for own in layouts if options.format in (None, *own.formats)]
