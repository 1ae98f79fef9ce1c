"""Lists of seeds that come packed: gzipped, or as a workbook."""

import csv
import gzip
import io
import shutil
import tempfile
import zlib
from typing import IO

from pickytui.errors import PickyError, UsageError

_LARGEST = 2 << 30


def copy_as_text(file: io.BufferedReader, out: IO[bytes], name: str) -> None:
    head = file.peek(4)
    if head.startswith(b"\x1f\x8b"):
        _gunzip(file, out, name)
    elif head.startswith(b"PK\x03\x04"):
        _workbook_as_tsv(file, out, name)
    else:
        shutil.copyfileobj(file, out)


def _gunzip(file: IO[bytes], out: IO[bytes], name: str) -> None:
    try:
        with gzip.open(file) as unpacked:
            while chunk := unpacked.read(1 << 20):
                out.write(chunk)
                if b"\0" * 64 in chunk or out.tell() > _LARGEST:
                    raise UsageError(f"{name} is no list of URLs, or unpacks to over {_LARGEST >> 30} GiB")
    except (EOFError, zlib.error, gzip.BadGzipFile):
        raise UsageError(f"{name} is cut short or corrupt as gzip") from None


def _workbook_as_tsv(file: IO[bytes], out: IO[bytes], name: str) -> None:
    """The text of its first sheet, a row to a line."""
    import openpyxl

    text = io.TextIOWrapper(out, "utf-8-sig", newline="")
    with tempfile.TemporaryFile() as seekable:
        shutil.copyfileobj(file, seekable)
        try:
            sheet = openpyxl.load_workbook(seekable, read_only=True, data_only=True).worksheets[0]
            rows = ([" ".join(str(cell or "").split()) for cell in row] for row in sheet.iter_rows(values_only=True))
            csv.writer(text, "excel-tab").writerows(row for row in rows if any(row))
        except (OSError, PickyError):
            raise
        except Exception:  # openpyxl passes on whatever zipfile and its XML parser raise.
            raise UsageError(f"{name} cannot be read as an .xlsx workbook") from None
        finally:
            text.detach()
