"""One reader a format. Each turns a file into blocks, and spans.py turns blocks into spans."""
