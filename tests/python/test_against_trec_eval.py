"""trec_eval's measures of the same run are the expected values."""

import json
import random
import unittest
from statistics import mean

from serving import TOPICS, ServerTest, require

require("pytrec_eval")

import pytrec_eval

MEASURES = {"ndcg@10": "ndcg_cut_10", "recall@100": "recall_100", "mrr": "recip_rank"}


class AgainstTrecEval(ServerTest):
    def test_ties_and_grades(self):
        chooser = random.Random(2)
        words = " ".join(TOPICS).split()
        folder = self.folder / "judged"
        folder.mkdir()
        # Every text is that of three documents, so that their scores tie.
        texts = [" ".join(chooser.choices(words, k=4)) for _ in range(100)]
        documents = ({"id": f"d{i}", "text": texts[i % 100]} for i in range(300))
        (folder / "docs.jsonl").write_text("\n".join(map(json.dumps, documents)))
        queries = {f"q{i}": " ".join(chooser.choices(words, k=2)) for i in range(40)}
        queries["q0"] = "zzzzzzzzzzzz"
        (folder / "queries.tsv").write_text("".join(f"{q}\t{t}\n" for q, t in queries.items()))
        grades = {
            query: {f"d{i}": chooser.randint(-1, 3) for i in chooser.sample(range(300), 40)}
            for query in queries
        }
        grades["q1"] = {"d1": 0}
        lines = (f"{q} 0 {d} {grade}\n" for q in grades for d, grade in grades[q].items())
        (folder / "qrels.txt").write_text("".join(lines))

        self.shell("firth train judged/docs.jsonl --name judged --model lsa --dim 12")
        scores = json.loads(self.shell("firth eval judged judged --run run.txt --json"))["scores"]
        with (self.folder / "run.txt").open() as file:
            run = pytrec_eval.parse_run(file)
        self.assertLess(len(set(run["q2"].values())), len(run["q2"]))
        theirs = pytrec_eval.RelevanceEvaluator(grades, set(MEASURES.values())).evaluate(run)
        self.assertEqual([score["measure"] for score in scores], list(MEASURES))
        for score in scores:
            name = MEASURES[score["measure"]]
            expected = mean(theirs[query][name] if query in run else 0 for query in queries)
            self.assertAlmostEqual(score["value"], expected, places=12)


if __name__ == "__main__":
    unittest.main()
