"""Tag a CSV file of id and text, ignoring case: phrase_matchers.py flashtext|spacy LABELS ROWS."""

import csv
import sys
from pathlib import Path

tool, labels, rows = sys.argv[1], Path(sys.argv[2]).read_text().splitlines(), Path(sys.argv[3])
output = csv.writer(sys.stdout)
with rows.open(newline="") as file:
    texts = ((text, id) for id, text in csv.reader(file))
    if tool == "flashtext":
        from flashtext import KeywordProcessor

        keywords = KeywordProcessor()
        keywords.add_keywords_from_list(labels)
        for text, id in texts:
            output.writerows((id, *found) for found in keywords.extract_keywords(text, span_info=True))
    else:
        import spacy

        nlp = spacy.blank("en")
        matcher = spacy.matcher.PhraseMatcher(nlp.vocab, attr="LOWER")
        for label in labels:
            matcher.add(label, [nlp.make_doc(label)])
        for document, id in nlp.pipe(texts, as_tuples=True):
            spans = spacy.util.filter_spans(matcher(document, as_spans=True))
            output.writerows((id, span.label_, span.start_char, span.end_char) for span in spans)
