"""Trains one of gensim's models in a process of its own, so that train.py can time it whole."""

import argparse
from pathlib import Path

import numpy as np
from gensim.corpora import Dictionary
from gensim.models import KeyedVectors, LogEntropyModel, LsiModel, Word2Vec


def train_word2vec(args: argparse.Namespace) -> KeyedVectors:
    return Word2Vec(
        corpus_file=str(args.corpus),
        sg=int(args.model == "skipgram"),
        hs=int(args.hierarchical),
        negative=0 if args.hierarchical else 5,
        alpha=0.025 if args.model == "skipgram" else 0.05,
        vector_size=args.dim,
        window=5,
        sample=1e-4,
        min_count=5,
        epochs=args.epochs,
        workers=args.threads,
    ).wv


def train_lsa(args: argparse.Namespace) -> KeyedVectors:
    with args.corpus.open() as lines:
        dictionary = Dictionary((line.split() for line in lines), prune_at=None)
    dictionary.filter_tokens(bad_ids=[word for word, n in dictionary.cfs.items() if n < 5])
    with args.corpus.open() as lines:
        documents = [dictionary.doc2bow(line.split()) for line in lines]
    weighted = LogEntropyModel(documents, normalize=False)[documents]
    projection = LsiModel(weighted, id2word=dictionary, num_topics=args.dim).projection
    frequent_first = sorted(dictionary, key=lambda word: -dictionary.cfs[word])
    vectors = KeyedVectors(args.dim)
    vectors.add_vectors(
        [dictionary[word] for word in frequent_first],
        (projection.u * projection.s)[frequent_first].astype(np.float32),
    )
    return vectors


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("output", type=Path)
    parser.add_argument("--model", choices=["skipgram", "cbow", "lsa"], required=True)
    parser.add_argument("--hierarchical", action="store_true")
    for number in ("--dim", "--epochs", "--threads"):
        parser.add_argument(number, type=int, required=True)
    args = parser.parse_args()
    vectors = train_lsa(args) if args.model == "lsa" else train_word2vec(args)
    vectors.save_word2vec_format(str(args.output), binary=True)


if __name__ == "__main__":
    main()
