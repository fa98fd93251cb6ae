"""Small generated files for the readers' tests and benchmark."""

FONTS = {"body": "Helvetica", "bold": "Helvetica-Bold", "code": "Courier"}


def line(text, y, x=72, size=10, font="body"):
    return f"BT /{font} {size} Tf {x} {y} Td ({text}) Tj ET"


def pdf(pages, trailer=""):
    """A PDF whose pages are lists of drawing commands."""
    fonts = " ".join(f"/{key} << /Type /Font /Subtype /Type1 /BaseFont /{name} >>" for key, name in FONTS.items())
    kids = " ".join(f"{4 + 2 * number} 0 R" for number in range(len(pages)))
    objects = [
        "<< /Type /Catalog /Pages 2 0 R >>",
        f"<< /Type /Pages /Kids [{kids}] /Count {len(pages)} /MediaBox [0 0 612 792] >>",
        f"<< /Font << {fonts} >> >>",
    ]
    for page in pages:
        content = "\n".join(page)
        objects.append(f"<< /Type /Page /Parent 2 0 R /Resources 3 0 R /Contents {len(objects) + 2} 0 R >>")
        objects.append(f"<< /Length {len(content)} >>\nstream\n{content}\nendstream")
    parts, offsets, length = ["%PDF-1.4\n"], [], 9
    for number, body in enumerate(objects, 1):
        offsets.append(f"{length:010} 00000 n \n")
        parts.append(f"{number} 0 obj\n{body}\nendobj\n")
        length += len(parts[-1])
    parts.append(f"xref\n0 {len(objects) + 1}\n0000000000 65535 f \n{''.join(offsets)}")
    parts.append(f"trailer\n<< /Size {len(objects) + 1} /Root 1 0 R {trailer} >>\nstartxref\n{length}\n%%EOF\n")
    return "".join(parts).encode("latin-1")
