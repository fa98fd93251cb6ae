"""Time and memory for reading a generated book: python -m tests.benchmarks.reading pdf 1000"""

import json
import random
import resource
import sys
import textwrap
import time

from knowledge.documents import read_bytes
from tests.documents import line, pdf

WORDS = ("the", "river", "carries", "sand", "toward", "a", "delta", "where", "slow", "water", "drops", "its", "load")


def book(kind, pages):
    """Pages of 3,000 characters, in five paragraphs under a heading."""
    rng = random.Random(0)

    def paragraph():
        return textwrap.wrap(" ".join(" ".join(rng.choices(WORDS, k=18)).capitalize() + "." for _ in range(6)), 90)

    texts = [[row for _ in range(5) for row in (*paragraph(), "")] for _ in range(pages)]
    if kind != "pdf":
        return "\n".join(f"## Part {number}\n\n" + "\n".join(rows) for number, rows in enumerate(texts)).encode()
    return pdf(
        [
            [line(f"Part {number}", 720, size=14), *(line(row, 690 - 12 * n) for n, row in enumerate(rows))]
            for number, rows in enumerate(texts)
        ]
    )


if __name__ == "__main__":
    data = book(sys.argv[1], int(sys.argv[2]))
    start = time.process_time()
    spans = read_bytes(data, "book", "book", sys.argv[1]).spans
    seconds = round(time.process_time() - start, 1)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // (2**20 if sys.platform == "darwin" else 2**10)
    print(json.dumps({"spans": len(spans), "cpu_seconds": seconds, "peak_mb": peak}))
