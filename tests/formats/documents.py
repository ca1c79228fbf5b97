"""Small PDF and Word files."""

import io

import docx
import matplotlib
from matplotlib.backends.backend_pdf import PdfPages
from matplotlib.figure import Figure


def pdf(*pages):
    """Each page is a list of lines."""
    content = io.BytesIO()
    with matplotlib.rc_context({"pdf.use14corefonts": True}), PdfPages(content) as document:
        for page in pages:
            figure = Figure()
            for place, line in enumerate(page):
                figure.text(0.05, 0.9 - 0.03 * place, line, weight="medium")
            document.savefig(figure)
    return content.getvalue()


def word(*paragraphs, cells=()):
    document, content = docx.Document(), io.BytesIO()
    for paragraph in paragraphs:
        document.add_paragraph(paragraph)
    for cell, text in zip(document.add_table(1, len(cells)).rows[0].cells if cells else (), cells, strict=True):
        cell.text = text
    document.save(content)
    return content.getvalue()
