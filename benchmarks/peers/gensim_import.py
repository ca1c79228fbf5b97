"""word2vec text into gensim's own format: gensim_import.py TEXT OUT"""

import sys

from gensim.models import KeyedVectors

KeyedVectors.load_word2vec_format(sys.argv[1]).save(sys.argv[2])
