"""gensim's answers on the same vectors are the expected values."""

import json
import shutil
import unittest

from serving import DATA, ServerTest, require

require("gensim", "grpc")

import numpy as np
from gensim.models import KeyedVectors
from gensim.models.fasttext import load_facebook_vectors

import firth


class AgainstGensim(ServerTest):
    def both(self, name):
        self.shell(f"firth export {name} {name}.bin --format word2vec-binary")
        theirs = KeyedVectors.load_word2vec_format(self.folder / f"{name}.bin", binary=True)
        return self.enterContext(firth.KeyedVectors(self.address, name)), theirs

    def test_queries(self):
        ours, theirs = self.both("news")
        for method, *arguments in [
            ("most_similar", "river"),
            ("most_similar", ["king", "woman"], ["man"], 5),
            ("most_similar", [("king", 2.0), theirs["lake"]], [("pie", -0.5)]),
            ("most_similar_cosmul", ["king", "woman"], ["lake"]),
            ("similar_by_vector", theirs["pie"] + 0.1, 4, 20),
        ]:
            found, expected = (dict(getattr(side, method)(*arguments)) for side in (ours, theirs))
            self.assertEqual(found.keys(), expected.keys())
            np.testing.assert_allclose(list(found.values()), list(expected.values()), atol=1e-5)
        for method, *arguments in [
            ("similarity", "king", "lake"),
            ("distance", "king", "lake"),
            ("n_similarity", ["king", "pie"], ["lake", "the"]),
            ("rank", "king", "lake"),
            ("doesnt_match", ["king", "lake", "queen"]),
            ("most_similar_to_given", "king", ["lake", "queen"]),
        ]:
            found, expected = (getattr(side, method)(*arguments) for side in (ours, theirs))
            self.assertAlmostEqual(found, expected, places=5, msg=method)

    def test_other_tools_read_what_we_write(self):
        _, theirs = self.both("news")
        self.shell(
            "firth export news a.npy --format npy; firth export news b.tsv --format projector"
        )
        np.testing.assert_array_equal(np.load(self.folder / "a.npy"), theirs.vectors)
        np.testing.assert_array_equal(np.loadtxt(self.folder / "b.tsv", np.float32), theirs.vectors)
        self.assertEqual((self.folder / "a.words.txt").read_text().split(), theirs.index_to_key)
        for binary in (0, 1):
            self.shell(f"firth word2vec -train docs.jsonl -output out -size 7 -binary {binary}")
            read = KeyedVectors.load_word2vec_format(self.folder / "out", binary=binary)
            self.assertEqual((read.index_to_key[0], read.vector_size), ("</s>", 7))

    @unittest.skipUnless(shutil.which("Rscript"), "R is not installed")
    def test_r_reads_what_word2vec_writes(self):
        script = 'cat(dim(read.table("out", skip=1, quote="", comment.char="", row.names=1)))'
        self.shell("firth word2vec -train docs.jsonl -output out -size 7")
        self.assertEqual(self.shell(f"Rscript -e '{script}'; echo"), self.shell("head -1 out"))

    @unittest.skipUnless(DATA.exists(), "no test data")
    def test_fasttext_composes_unknown_words(self):
        for name in ("russian", "lee-v11", "czech-utf8", "50d"):
            path = DATA / f"formats/fasttext-{name}.bin"
            self.shell(f"firth import {path} --name {name}")
            theirs = load_facebook_vectors(str(path))
            words = [*theirs.index_to_key[1:20], "непонятное", "nosuchwordž"]
            words = [word for word in words if word != "</s>"]
            with firth.KeyedVectors(self.address, name) as ours:
                np.testing.assert_allclose(ours[words], theirs[words], atol=1e-5)
                match = ours.call("Neighbors", word=words[-1]).matches[0]
                self.assertIn("MATCH_KIND_COMPOSED", str(match))

    @unittest.skipUnless(DATA.exists(), "no test data")
    def test_evaluation(self):
        # Raw text split at spaces keeps its capitals, which puts the handling of case to the test.
        self.shell(
            f"firth train {DATA}/corpus/enwiki-raw.jsonl.xz --name wiki --model cbow --dim 48 "
            "--epochs 3 --tokenizer whitespace"
        )
        _, theirs = self.both("wiki")
        sets = [DATA / "eval/analogy/google-words.txt", DATA / "eval/similarity/ws353.tsv"]
        reply = self.shell(f"firth eval wiki {sets[0]} {sets[1]} --most-frequent 9000 --json")
        ours = {(s["measure"], s["section"]): s for s in json.loads(reply)["scores"]}
        for section in theirs.evaluate_word_analogies(sets[0], restrict_vocab=9000)[1]:
            score = ours["3cosadd", section["section"].replace("Total accuracy", "")]
            self.assertEqual(score["answered"], len(section["correct"] + section["incorrect"]))
            right = score.get("value", 0) * score["answered"]
            # gensim's float32 may turn a near tie round.
            self.assertAlmostEqual(right, len(section["correct"]), delta=1.01)
        spearman = theirs.evaluate_word_pairs(sets[1], restrict_vocab=9000)[1][0]
        self.assertAlmostEqual(ours["spearman", ""]["value"], spearman, places=3)


if __name__ == "__main__":
    unittest.main()
