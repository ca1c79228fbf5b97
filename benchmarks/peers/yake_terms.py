"""The best keyphrases of some folders of text, by YAKE. Its deduplication is off, which makes it faster."""

import sys
from pathlib import Path

import yake

output, k, *folders = sys.argv[1:]
text = "\n".join(file.read_text(encoding="utf-8") for folder in folders for file in sorted(Path(folder).iterdir()))
found = yake.KeywordExtractor(lan="en", n=3, top=int(k), dedup_lim=1).extract_keywords(text)
Path(output).write_text("".join(f"{term}\n" for term, _ in found), encoding="utf-8")
