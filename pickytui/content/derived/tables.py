"""Tables in the shape that Markdown can hold: a plain grid, or no table at all."""

import re

from turbohtml import Element

_ROW_GROUPS = ("thead", "tbody", "tfoot")
_TOO_MUCH_FOR_A_CELL = "pre, table, h1, h2, h3, h4"
_WIDEST = 50


def _children(parent: Element, tags: tuple[str, ...]) -> list[Element]:
    return [child for child in parent.children if isinstance(child, Element) and child.tag in tags]


def simplify_tables(root: Element) -> None:
    for table in root.select("table"):
        groups = _children(table, _ROW_GROUPS)
        rows = [row for parent in (table, *groups) for row in _children(parent, ("tr",))]
        grid = [_children(row, ("td", "th")) for row in rows]
        is_layout = table.attr("role") == "presentation" or len(rows) < 2 or all(len(cells) < 2 for cells in grid)
        if is_layout or table.select_one(_TOO_MUCH_FOR_A_CELL) or not table.text.strip():
            for element in (
                table,
                *_children(table, ("caption",)),
                *groups,
                *rows,
                *(c for cells in grid for c in cells),
            ):
                element.tag = "div"
            continue
        # Markdown has one row of headings, or none.
        has_head = rows[0].closest("thead") is not None or any(cell.tag == "th" for cell in grid[0][-1:])
        for number, cells in enumerate(grid):
            for cell in cells:
                cell.tag = "th" if has_head and not number else "td"
        if table.select_one("[rowspan], [colspan]"):
            _split_merged_cells(rows, grid)
        _make_even(rows)


def _make_even(rows: list[Element]) -> None:
    grid = [_children(row, ("td", "th")) for row in rows]
    width = min(max(map(len, grid)), _WIDEST)
    for row, cells in zip(rows, grid, strict=True):
        if cells:
            row.extend([_cell(cells[0].tag, "") for _ in range(width - len(cells))])
        else:
            row.extract()


def _take_span(cell: Element, name: str, most: int) -> int:
    number = re.match(r"\s*([0-9]{1,6})", cell.attr(name) or "")
    cell.attrs.pop(name, None)
    return min(int(number[1]) or most, most) if number else 1


def _split_merged_cells(rows: list[Element], grid: list[list[Element]]) -> None:
    """A value is repeated down the rows that it spans, and leaves the further columns empty."""
    from_above: dict[int, tuple[str, int]] = {}  # By column: a text, and the last row that has it.
    for number, (row, cells) in enumerate(zip(rows, grid, strict=True)):
        from_above = {column: above for column, above in from_above.items() if above[1] >= number}
        placed, own = list[Element](), cells[::-1]
        while own or len(placed) <= max(from_above, default=-1):
            if len(placed) in from_above or not own:
                placed.append(_cell("td", from_above.get(len(placed), ("", 0))[0]))
                continue
            cell = own.pop()
            height, width = _take_span(cell, "rowspan", len(rows)), _take_span(cell, "colspan", _WIDEST)
            for part in (cell, *(_cell(cell.tag, "") for _ in range(width - 1))):
                if height > 1:
                    from_above[len(placed)] = part.text, number + height - 1
                placed.append(part)
        row.clear()
        row.extend(placed)


def _cell(tag: str, text: str) -> Element:
    cell = Element(tag)
    cell.set_text(text)
    return cell
