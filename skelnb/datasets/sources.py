"""Where data comes from: folders and archives on disk, the cache, and downloads."""

import io
import os
import re
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from lzma import LZMAError
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory
from typing import IO, TypeVar
from urllib.parse import urlsplit

import requests
from urllib3.util import Retry

from .. import cache
from ..files import cache_folder, data_folders, write_whole
from ..progress import working

_TIMEOUT_SECONDS = 60
_RETRY = Retry(2, status_forcelist=(429, 500, 502, 503, 504), backoff_factor=1, raise_on_status=False)
_ARCHIVES = (".zip", ".tar", ".tar.gz", ".tgz", ".tar.xz", ".tar.bz2")
_DAMAGE = (zipfile.BadZipFile, tarfile.TarError, EOFError, zlib.error, LZMAError)
Parsed = TypeVar("Parsed")


class DatasetUnavailable(FileNotFoundError):
    """A data set is not on disk and cannot be downloaded."""


class NoRecordings(ValueError):
    """A folder or archive holds none of a data set's files."""


def offline() -> bool:
    return os.environ.get("SKELNB_OFFLINE", "0").lower() not in ("", "0", "false")


def find(name: str) -> Path | None:
    """A folder or archive of this name, in a data folder or else in the cache."""
    folders = [*(folder / part for folder in data_folders() for part in ("", "development")), cache_folder()]
    places = [folder / (name + ending) for folder in folders for ending in ("", *_ARCHIVES)]
    return next((place for place in places if place.is_file() or (place.is_dir() and any(place.iterdir()))), None)


def members(source: Path, pattern: str) -> Iterator[tuple[re.Match[str], str, bytes]]:
    """(match, path, content) of each file whose name fits, in a folder or archive and the archives within."""
    wanted = re.compile(pattern, re.IGNORECASE)

    def visit(path: str, open_file: Callable[[], IO[bytes]]) -> Iterator[tuple[re.Match[str], str, bytes]]:
        name = PurePosixPath(path).name
        if match := wanted.fullmatch(name):
            with open_file() as file:
                yield match, path, file.read()
        elif name.lower().endswith(_ARCHIVES) and not name.startswith("."):
            with open_file() as file, naming(path):
                # Seeking in a compressed stream starts it again, so an inner zip is read whole.
                inner = not isinstance(file, io.BufferedReader) or isinstance(file, tarfile.ExFileObject)
                if name.lower().endswith(".zip"):
                    with zipfile.ZipFile(io.BytesIO(file.read()) if inner else file) as zipped:
                        for entry in zipped.namelist():
                            yield from visit(f"{path}/{entry}", lambda entry=entry: zipped.open(entry))  # type: ignore[misc]
                else:
                    with tarfile.open(fileobj=file, mode="r|*") as tar:
                        for item in filter(tarfile.TarInfo.isfile, tar):
                            yield from visit(f"{path}/{item.name}", lambda item=item: tar.extractfile(item))  # type: ignore[misc,arg-type]

    for path in _files(source):
        yield from visit(path.relative_to(source.parent).as_posix(), lambda path=path: path.open("rb"))  # type: ignore[misc]


def _files(source: Path) -> list[Path]:
    if source.is_file():
        return [source]
    return sorted(Path(folder, name) for folder, _, names in os.walk(source, followlinks=True) for name in names)


@contextmanager
def naming(path: str) -> Iterator[None]:
    """Put the file's name on whatever goes wrong while reading it."""
    try:
        yield
    except (ValueError, KeyError, IndexError, AttributeError, TypeError, OSError, *_DAMAGE) as error:
        if str(error).startswith(path):
            raise
        raise ValueError(f"{path}: {error}") from error


def parsed(source: Path, read: Callable[[Path], Parsed], name: str) -> Parsed:
    """`read(source)`, remembered until the source or the readers change."""
    files = [(str(file), file.stat().st_size, file.stat().st_mtime_ns) for file in _files(source)]
    key = cache.key_of(read, files)
    entry = cache_folder() / "parsed" / name
    data = cache.load(key, entry)
    if data is cache.MISSING:
        with working(f"reading {source.name}"):
            data = read(source)
        cache.store(key, data, entry)
    return data


def downloaded(url: str) -> Path:
    """Where a download is kept. It is named for its address, so data sets that share an archive fetch it once."""
    return cache_folder() / (urlsplit(url).path.strip("/").removesuffix(".zip").replace("/", "-") + ".zip")


def download(url: str, verify: Callable[[Path], None]) -> Path:
    """Fetch a zip. It reaches the cache only once `verify` has accepted it, so a killed download leaves nothing."""
    with requests.Session() as session, working("downloading") as bar:
        session.mount(url, requests.adapters.HTTPAdapter(max_retries=_RETRY))
        response = session.get(url, stream=True, timeout=_TIMEOUT_SECONDS)
        response.raise_for_status()
        content = bytearray()
        for piece in response.iter_content(2**20):
            content += piece
            bar.set_description_str(f"downloading, {len(content) / 1e6:.0f} MB so far", refresh=False)
    with TemporaryDirectory() as scratch:
        archive = Path(scratch, downloaded(url).name)
        archive.write_bytes(content)
        verify(archive)
    write_whole(downloaded(url), content)
    return downloaded(url)
