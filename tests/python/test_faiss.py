"""Python's FAISS opens an exported space, and finds there what firth finds."""

import re
import sys
import unittest

from serving import SOURCE, ServerTest, require

require("faiss")

import faiss
import numpy as np


class Export(ServerTest):
    def test_each_metric(self):
        self.shell("firth export news news.vec && firth export news news.npy --format npy")
        vectors = np.load(self.folder / "news.npy")
        for metric in ("cosine", "dot", "euclidean"):
            with self.subTest(metric):
                self.shell(f"firth import news.vec --name {metric} --metric {metric}")
                self.shell(f"firth export {metric} {metric}.faiss --format faiss")
                index = faiss.read_index(str(self.folder / f"{metric}.faiss"))
                words = (self.folder / f"{metric}.words.txt").read_text().splitlines()
                self.assertEqual((index.ntotal, index.d), (len(words), 24))
                lengths = np.linalg.norm(vectors, axis=1, keepdims=True)
                stored = index.reconstruct_n(0, index.ntotal)
                np.testing.assert_allclose(
                    stored, vectors / lengths if metric == "cosine" else vectors, atol=1e-6
                )

                scores, rows = index.search(stored[[words.index("river")]], index.ntotal)
                scores = np.sqrt(scores) if metric == "euclidean" else scores
                theirs = {words[row]: score for row, score in zip(rows[0], scores[0], strict=True)}
                lines = self.shell(f"firth neighbors {metric} river -k 20").splitlines()
                self.assertEqual(len(lines), 20)
                for word, score in map(str.split, lines):
                    self.assertAlmostEqual(theirs[word], float(score), places=3)

    def test_the_examples_in_the_docs(self):
        page = (SOURCE / "docs/indexes.md").read_text()
        self.shell("".join(re.findall(r"```sh\n(.*?)```", page, re.DOTALL)))
        (self.folder / "example.py").write_text(
            re.findall(r"```python(.*?)```", page, re.DOTALL)[0]
        )
        self.assertRegex(self.shell(f"{sys.executable} example.py"), r"^\['river', ")


if __name__ == "__main__":
    unittest.main()
