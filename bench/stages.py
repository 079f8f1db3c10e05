"""The truncated SVD beside scikit-learn's, and the analogy evaluation beside gensim's."""

import json
import re
import subprocess
import tempfile
import time
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from gensim.models import KeyedVectors
from scipy.io import mmread
from sklearn.utils.extmath import randomized_svd

from measure import Step, output_of, parser_for, run, verdict


def compare_svd(firth: Sequence[object], corpus: Path, scratch: Path) -> None:
    train = [*firth, "train", corpus, "--tokenizer", "whitespace", "--name"]
    run(
        [
            Step([*train, "ppmi", "--model", "ppmi"]),
            Step([*firth, "export", "ppmi", scratch / "ppmi.mtx", "--format", "matrix-market"]),
        ]
    )
    matrix = mmread(scratch / "ppmi.mtx").astype(np.float32).tocsr()
    (scratch / "ppmi.mtx").unlink()
    command = [*train, "svd", "--model", "svd", "--dim", 100]
    messages = subprocess.run(
        list(map(str, command)), capture_output=True, text=True, check=True
    ).stderr
    seconds = float(re.findall(r"factorised in ([\d.]+) s", messages)[0])
    ours = np.array(
        json.loads(output_of(*firth, "spaces", "svd", "--json"))["record"]["singular_values"]
    )
    start = time.perf_counter()
    theirs = randomized_svd(matrix, 100, random_state=0)[1].astype(np.float64)
    peer = time.perf_counter() - start
    print(
        f"SVD of {matrix.nnz} cells: {seconds:.1f} s, scikit-learn {peer:.1f} s: "
        f"{verdict(peer / seconds, 5)}"
    )
    # Both approach the true values from below, so larger is more accurate.
    print(f"Energy captured, firth / scikit-learn: {(ours**2).sum() / (theirs**2).sum():.5f}")
    print(f"Last singular value: {ours[-1]:.2f}, scikit-learn {theirs[-1]:.2f}")


def compare_evaluation(firth: Sequence[object], questions: Path, scratch: Path) -> None:
    run([Step([*firth, "export", "svd", scratch / "svd.bin", "--format", "word2vec-binary"])])
    vectors = KeyedVectors.load_word2vec_format(scratch / "svd.bin", binary=True)
    for cap in (30_000, 300_000):
        start = time.perf_counter()
        reply = output_of(
            *firth, "eval", "svd", questions, "--most-frequent", cap, "--no-cosmul", "--json"
        )
        ours = time.perf_counter() - start
        accuracy = vectors.evaluate_word_analogies(questions, restrict_vocab=cap)[0]
        peer = time.perf_counter() - start - ours
        print(
            f"Analogies among {cap} words: {ours:.2f} s, gensim {peer:.1f} s: "
            f"{verdict(peer / ours, 10)}"
        )
        print(f"Accuracy {json.loads(reply)['scores'][0]['value']:.5f}, gensim {accuracy:.5f}")


def main() -> None:
    parser = parser_for(__doc__)
    parser.add_argument("corpus", type=Path, help="prepared text")
    parser.add_argument("questions", type=Path, help="Google's analogy questions")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        firth = [args.firth, "--store", f"{scratch}/store"]
        compare_svd(firth, args.corpus, Path(scratch))
        compare_evaluation(firth, args.questions, Path(scratch))


if __name__ == "__main__":
    main()
