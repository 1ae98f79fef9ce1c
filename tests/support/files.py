"""Small documents, made by hand."""

import io
import zipfile


def pdf(text, title="", link=""):
    """It has no table of offsets, which readers rebuild."""
    drawing = f"BT /F 9 Tf 9 50 Td ({text}) Tj ET"
    font = "/Resources<</Font<</F<</Type/Font/Subtype/Type1/BaseFont/Courier>>>>>>"
    annotation = f"/Annots[<</Subtype/Link/Rect[0 0 9 9]/A<</S/URI/URI({link})>>>>]" if link else ""
    return f"""%PDF-1.7
1 0 obj <</Type/Catalog/Pages 2 0 R>> endobj
2 0 obj <</Type/Pages/Count 1/Kids[3 0 R]>> endobj
3 0 obj <</Type/Page/Parent 2 0 R/MediaBox[0 0 900 99]/Contents 4 0 R{font}{annotation}>> endobj
4 0 obj <</Length {len(drawing)}>> stream
{drawing}
endstream endobj
5 0 obj <</Title({title})>> endobj
trailer <</Root 1 0 R/Info 5 0 R>>
""".encode()


def book(*pages, bookmarks=(), ballast=0):
    """Each page is a list of (size, height, text), in Helvetica, or in Courier if the text begins with "$"."""
    fonts = "".join(f"/{name}<</Type/Font/Subtype/Type1/BaseFont/{name}>>" for name in ("Helvetica", "Courier"))
    kids, first = " ".join(f"{10 + 2 * number} 0 R" for number in range(len(pages))), 10 + 2 * len(pages)
    objects = {1: "<</Type/Catalog/Pages 2 0 R/Outlines 3 0 R>>", 3: f"<</First {first} 0 R>>"}
    objects[2] = f"<</Type/Pages/Count {len(pages)}/Kids[{kids}]/MediaBox[0 0 600 800]/Resources<</Font<<{fonts}>>>>>>"
    for number, lines in enumerate(pages):
        drawing = "".join(
            f"BT /{'Courier' if text[0] == '$' else 'Helvetica'} {size} Tf 50 {height} Td ({text}) Tj ET\n"
            for size, height, text in lines
        )
        objects[10 + 2 * number] = f"<</Type/Page/Parent 2 0 R/Contents {11 + 2 * number} 0 R>>"
        objects[11 + 2 * number] = f"<</Length {len(drawing)}>> stream\n{drawing}\nendstream"
    for number, (title, page) in enumerate(bookmarks, first):
        objects[number] = f"<</Title({title})/Dest[{8 + 2 * page} 0 R/Fit]/Next {number + 1} 0 R>>"
    written = "".join(f"{number} 0 obj {body} endobj\n" for number, body in objects.items())
    return f"%PDF-1.7\n%{'x' * ballast}\n{written}trailer <</Root 1 0 R>>\n".encode()


def zipped(parts):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in parts.items():
            archive.writestr(name, content)
    return data.getvalue()
