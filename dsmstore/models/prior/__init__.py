"""What everyone knows and a small corpus never says: a lexicon of nouns, and a model of terms.

Both are installed with dsmstore, in the folder `files`. `python -m training` rebuilds them.
"""

from pathlib import Path

FILES = Path(__file__).with_name("files")
