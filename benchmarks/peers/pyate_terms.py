"""The best terms of some folders of text, by pyate's combo_basic. SPACY_MODEL may name the folder of its tagger."""

import os
import sys
from pathlib import Path

from pyate import TermExtraction, combo_basic

output, k, *folders = sys.argv[1:]
TermExtraction.configure({"model_name": os.environ.get("SPACY_MODEL", "en_core_web_sm")})
texts = [file.read_text(encoding="utf-8") for folder in folders for file in sorted(Path(folder).iterdir())]
found = combo_basic(texts, have_single_word=True).sort_values(ascending=False)
Path(output).write_text("".join(" ".join(term.split()) + "\n" for term in found.index[: int(k)]), encoding="utf-8")
