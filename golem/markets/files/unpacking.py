"""A file's bytes, out of any gzip or zip and within the size limit. Its content decides, not its name."""

import codecs
import gzip
import io
import zipfile
import zlib
from pathlib import Path, PurePosixPath
from typing import IO, Final

from golem.core import bounds
from golem.core.errors import BadInput
from golem.markets.files.table import too_many_bytes

_GZIP: Final = b"\x1f\x8b"
_ZIP: Final = (b"PK\x03\x04", b"PK\x05\x06")
_ZIP_ENTRIES: Final = 1_000
_CHUNK_BYTES: Final = 2**20
_TABLE_SUFFIXES: Final = (".csv", ".tsv", ".json", ".jsonl", ".ndjson", ".feather", ".gz")
_NOT_READ: Final = {
    b"PAR1": "a Parquet file",
    b"\xd0\xcf\x11\xe0": "an Excel workbook",
    b"\x89HDF": "an HDF5 file",
    b"%PDF": "a PDF",
    b"BZh": "a bzip2 archive",
    b"\xfd7zXZ": "an xz archive",
    b"7z\xbc\xaf": "a 7-Zip archive",
    b"\x28\xb5\x2f\xfd": "a Zstandard archive",
    b"<!DOCTYPE": "a web page",
    b"<!doctype": "a web page",
    b"<html": "a web page",
    b"version https://git-lfs": "a Git LFS pointer",
    _GZIP: "an archive inside archives",
    _ZIP[0]: "an archive inside archives",
}


def unpack(path: Path) -> bytes:
    try:
        if path.stat().st_size > bounds.CANDLE_FILE_BYTES:
            raise too_many_bytes(path.name)
        with path.open("rb") as file:
            content = _within_limit(path.name, file)
    except OSError as failure:
        raise BadInput(f"Cannot read {path}: {failure.strerror}.") from None
    for _ in range(2):  # a .csv.gz that was then zipped is as deep as people go
        if content.startswith(_GZIP):
            content = _gunzip(path.name, content)
        elif content.startswith(_ZIP):
            content = _unzip(path.name, content)
    for magic, kind in _NOT_READ.items():
        if content.startswith(magic):
            raise BadInput(f"{path.name} is {kind}. Save the candles as CSV, JSON or Feather.")
    return content


def as_utf8(name: str, content: bytes) -> bytes:
    """Text in UTF-8, UTF-16 or Windows-1252, as UTF-8 with no byte-order mark."""
    head = content[:200]
    if head.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        content = content.decode("utf-16", "replace").encode()
    elif head.count(0) > len(head) // 3:  # UTF-16 with no mark: half of each Latin letter is zero
        encoding = "utf-16-le" if head[1::2].count(0) > head[::2].count(0) else "utf-16-be"
        content = content.decode(encoding, "replace").encode()
    elif not content.isascii():
        try:
            content.decode()
        except UnicodeDecodeError:
            content = content.removeprefix(codecs.BOM_UTF8).decode("cp1252", "replace").encode()
    if 0 in content[:1_000]:
        raise BadInput(f"{name} is not text. Save the candles as CSV, JSON or Feather.")
    return content.removeprefix(codecs.BOM_UTF8)


def _within_limit(name: str, stream: IO[bytes] | gzip.GzipFile) -> bytes:
    held = io.BytesIO()
    while chunk := stream.read(_CHUNK_BYTES):
        if held.tell() + len(chunk) > bounds.CANDLE_FILE_BYTES:
            raise too_many_bytes(name)
        held.write(chunk)
    return held.getvalue()


def _gunzip(name: str, content: bytes) -> bytes:
    try:
        return _within_limit(name, gzip.GzipFile(fileobj=io.BytesIO(content)))
    except (gzip.BadGzipFile, EOFError, zlib.error) as damage:
        raise BadInput(f"{name} is a damaged gzip file ({damage}). Download or compress it again.") from None


def _unzip(name: str, content: bytes) -> bytes:
    if content.count(b"PK\x01\x02") > _ZIP_ENTRIES:  # counted first, since opening it builds an object for each
        raise BadInput(f"{name} holds over {_ZIP_ENTRIES:,} files. Unzip it, and name one.")
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            member = _only_table(name, archive)
            if member.file_size > bounds.CANDLE_FILE_BYTES:
                raise too_many_bytes(name)
            # zipfile inflates other methods without a bound, whatever size the entry declares.
            if member.flag_bits & 1 or member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
                raise BadInput(f"{name} has a password or an unusual compression. Unzip it, and name the file inside.")
            with archive.open(member) as stream:
                return _within_limit(name, stream)
    except (zipfile.BadZipFile, EOFError, zlib.error, ValueError, NotImplementedError) as damage:
        raise BadInput(f"{name} is a damaged zip file ({damage}). Download or compress it again.") from None


def _only_table(name: str, archive: zipfile.ZipFile) -> zipfile.ZipInfo:
    if {"xl/workbook.xml", "content.xml"} & set(archive.namelist()):
        raise BadInput(f"{name} is a spreadsheet workbook. Save the sheet as CSV.")
    files = [
        entry
        for entry in archive.infolist()
        if not entry.filename.endswith("/") and not PurePosixPath(entry.filename).name.startswith(".")
    ]
    tables = [entry for entry in files if entry.filename.lower().endswith(_TABLE_SUFFIXES)] or files
    if not tables:
        raise BadInput(f"{name} holds no file. Download or compress it again.")
    if len(tables) > 1:
        some = ", ".join(repr(entry.filename[:60]) for entry in tables[:3])
        raise BadInput(f"{name} holds {len(tables)} files ({some}). Unzip it, and name one.")
    return tables[0]
