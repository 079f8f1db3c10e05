"""Lucene's own parser must load every file of synonyms.

FIRTH_LUCENE names a folder with the jars of lucene-core and lucene-analysis-common.
"""

import os
import shutil
import sys
import unicodedata
import unittest
from pathlib import Path

from serving import SOURCE, ServerTest

JARS = Path(os.environ.get("FIRTH_LUCENE", "absent")).resolve()
if shutil.which("java") is None or not any(JARS.glob("lucene-core-*.jar")):
    print("skipped: it needs Java, and Lucene's jars in the folder $FIRTH_LUCENE")
    sys.exit(77)


class AgainstLucene(ServerTest):
    def terms_in(self, rules):
        return int(
            self.shell(f"java -cp '{JARS}/*' {SOURCE}/tests/java/ParseSynonyms.java {rules}")
        )

    def test_the_parser_refuses_a_term_of_which_nothing_is_left(self):
        (self.folder / "bad.txt").write_text("half => half, ½\n")
        with self.assertRaisesRegex(AssertionError, "completely eliminated"):
            self.terms_in("bad.txt")

    def test_any_word_of_an_imported_space(self):
        characters = map(chr, range(0x21, 0x20100))
        words = [c for c in characters if unicodedata.category(c)[0] in "LMNPS"]
        # Han and Hangul are large and uniform, so a sample stands for them.
        words = [
            c
            for c in words
            if ord(c) % 64 == 0 or not "\u3400" < c < "\ud7a3" or "\u9fd0" < c < "\uac00"
        ]
        words += ["#tag", "a=>b", "1,000", "a\\", "a,b", "=>", "x" * 300]
        rows = (f"{word} 1 {row / len(words)}\n" for row, word in enumerate(words))
        (self.folder / "odd.vec").write_text(f"{len(words)} 2\n{''.join(rows)}")
        self.shell("firth import odd.vec --name odd")
        self.shell(f"firth synonyms odd --rules {len(words)} --unfiltered -k 2 > odd.txt")
        self.assertGreater(self.terms_in("odd.txt"), 10_000)


if __name__ == "__main__":
    unittest.main()
