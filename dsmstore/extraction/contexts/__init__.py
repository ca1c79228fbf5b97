"""The contexts of words: their neighbours in a window, or their links in a parse."""
