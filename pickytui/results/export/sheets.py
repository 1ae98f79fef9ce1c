"""Records as XLSX or Parquet."""

import tempfile
from collections.abc import Iterable
from itertools import islice
from typing import BinaryIO

from pickytui.errors import PickyError
from pickytui.results.export.records import Record
from pickytui.results.export.tables import Fields
from pickytui.util.extras import need
from pickytui.util.text import plural

_ROWS_A_SHEET = 1_048_575
_LONGEST_CELL = 32_767
_ROWS_A_GROUP = 20_000
_WIDE = ("url", "source", "title", "reason", "parent", "text", "snippet", "content", "markdown", "description")


def write_xlsx(records: Iterable[Record], fields: Fields, out: BinaryIO) -> str | None:
    """Returns a remark if cells were cut."""
    import xlsxwriter

    cut = 0
    with tempfile.TemporaryDirectory() as scratch:
        book = xlsxwriter.Workbook(out, {"constant_memory": True, "tmpdir": scratch, "use_zip64": True})
        bold, left = book.add_format({"bold": True}), iter(records)
        record = next(left, None)
        while record is not None or not book.worksheets():
            sheet, row = book.add_worksheet(), 0
            sheet.freeze_panes(1, 0)
            for column, name in enumerate(fields):
                sheet.set_column(column, column, 50 if name in _WIDE else 14)
                sheet.write_string(0, column, name, bold)
            while record is not None and (row := row + 1) <= _ROWS_A_SHEET:
                for column, value in enumerate(map(record.get, fields)):
                    if isinstance(value, str):
                        if len(value) >= _LONGEST_CELL:
                            value, cut = value[: _LONGEST_CELL - 2] + "…", cut + 1
                        # Never `write`, which makes formulas. Text between these tags would be taken as markup.
                        sheet.write_string(row, column, f" {value}" if value.startswith("<r>") else value)
                    elif value is not None:
                        sheet.write(row, column, value)
                record = next(left, None)
        try:
            book.close()
        except xlsxwriter.exceptions.XlsxFileError as error:
            raise PickyError(f"cannot write the workbook: {error}") from None
    return f"{plural(cut, 'cell')} cut at {_LONGEST_CELL:,} characters, which JSONL and CSV keep whole" if cut else None


def write_parquet(records: Iterable[Record], fields: Fields, out: BinaryIO) -> None:
    arrow, parquet = need("pyarrow", "parquet"), need("pyarrow.parquet", "parquet")
    types = {str: arrow.string(), dict: arrow.string(), int: arrow.int64(), float: arrow.float64(), bool: arrow.bool_()}
    schema = arrow.schema([(name, types.get(kind) or arrow.list_(arrow.string())) for name, kind in fields.items()])
    left, size = iter(records), _ROWS_A_GROUP // (50 if fields.keys() & {"text", "content", "markdown"} else 1)
    with parquet.ParquetWriter(out, schema, compression="zstd") as writer:
        while group := list(islice(left, size)):
            writer.write_table(arrow.Table.from_pylist(group, schema))
