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


def zipped(parts):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in parts.items():
            archive.writestr(name, content)
    return data.getvalue()
