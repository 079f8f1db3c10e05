import asyncio
import socket
import sys
import threading
import unittest
from concurrent.futures import ThreadPoolExecutor

from serving import SOURCE, ServerTest, require

require("grpc", "numpy")

import grpc
import numpy as np
from google.protobuf import descriptor_pb2

import firth


class Client(ServerTest):
    def setUp(self):
        self.vectors = self.enterContext(firth.KeyedVectors(self.address, "news"))

    def test_answers_match_numpy(self):
        words = self.vectors.index_to_key
        matrix = self.vectors[words]
        self.assertEqual(matrix.shape, (len(self.vectors), self.vectors.vector_size))
        self.assertEqual(matrix.dtype, np.float32)
        units = matrix / np.linalg.norm(matrix, axis=1, keepdims=True)
        cosines = units @ units.T
        np.testing.assert_allclose(self.vectors.similarity_matrix(words), cosines, atol=1e-6)
        for row, found in enumerate(self.vectors.most_similar_batch(matrix, topn=3)):
            np.testing.assert_allclose(
                [s for _, s in found], -np.sort(-cosines[row])[:3], atol=1e-6
            )
            self.assertEqual(found[1:], self.vectors.most_similar(words[row], topn=2))

    def test_a_call_by_name_may_have_a_field_called_method(self):
        a, b, c = self.vectors.index_to_key[:3]
        reply = self.vectors.call("Analogy", a=a, b=b, c=c, k=1, method="METHOD_MULTIPLY")
        expected = self.vectors.most_similar_cosmul(positive=[b, c], negative=[a], topn=1)
        self.assertEqual([(found.word, found.score) for found in reply.neighbors], expected)

    def test_unknown_words_behave_as_in_gensim(self):
        self.assertIn("river", self.vectors)
        self.assertNotIn("rivet", self.vectors)
        with self.assertRaisesRegex(KeyError, "close spellings: river"):
            self.vectors["rivet"]
        self.assertIsNone(self.vectors.most_similar_batch(["rivet", "river"])[0])
        with self.assertRaises(ValueError):
            self.vectors.most_similar(np.zeros(3))

    def test_search_features(self):
        self.assertIn(
            self.vectors.expand_query("apple pie")[0][0], ["cake", "sugar", "oven", "pastry"]
        )
        self.assertEqual([t for t, _ in self.vectors.expand_query("pie", allow=["cake"])], ["cake"])
        self.assertEqual(self.vectors.expand_query("pie", allow=[]), [])
        self.assertEqual(
            self.vectors.embed(["Heavy rain!", "zzz lake"]).unknown_words, [[], ["zzz"]]
        )
        ranked = self.vectors.rank_texts("rain", ["zzz", "king", "lake"])
        self.assertEqual([index for index, _ in ranked], [2, 1, 0])
        self.assertIsNone(ranked[2][1])

    def test_asyncio_gives_the_same_answers(self):
        async def ask():
            async with firth.AsyncKeyedVectors(self.address, "news") as vectors:
                with self.assertRaises(firth.NotFoundError):
                    await vectors.similarity("king", "zzz")
                return await asyncio.gather(vectors.most_similar("king"), vectors["king"])

        nearest, vector = asyncio.run(ask())
        self.assertEqual(nearest, self.vectors.most_similar("king"))
        np.testing.assert_array_equal(vector, self.vectors["king"])

    def test_a_silent_server_meets_the_deadline(self):
        with socket.create_server(("127.0.0.1", 0)) as silent:
            target = f"127.0.0.1:{silent.getsockname()[1]}"
            with self.assertRaises(firth.Error) as caught:
                firth.KeyedVectors(target, "news", timeout=0.2).similarity("a", "b")
        self.assertEqual(caught.exception.code, grpc.StatusCode.DEADLINE_EXCEEDED)

    def test_an_unavailable_server_is_tried_again(self):
        tried = threading.Event()

        def flaky(_request, context):
            if not tried.is_set():
                tried.set()
                context.abort(grpc.StatusCode.UNAVAILABLE, "starting")
            return b"\x10\x07"  # RankResponse with rank 7.

        methods = {"Rank": grpc.unary_unary_rpc_method_handler(flaky)}
        handler = grpc.method_handlers_generic_handler("firth.v1.EmbeddingService", methods)
        server = grpc.server(ThreadPoolExecutor(1), [handler])
        port = server.add_insecure_port("127.0.0.1:0")
        server.start()
        self.addCleanup(server.stop, 0)
        self.assertEqual(firth.KeyedVectors(f"127.0.0.1:{port}", "news").rank("a", "b"), 7)

    def test_the_descriptors_are_current(self):
        self.shell(f"protoc -I {SOURCE}/proto -o now.binpb firth/v1/{{space,service}}.proto")
        now, shipped = (
            [
                file
                for file in descriptor_pb2.FileDescriptorSet.FromString(path.read_bytes()).file
                if file.package == "firth.v1"
            ]
            for path in (self.folder / "now.binpb", SOURCE / "client/python/firth/service.binpb")
        )
        self.assertTrue(now == shipped, "build the target python_descriptors")

    def test_it_installs_from_a_wheel_and_from_git(self):
        pip = f"{sys.executable} -m pip -q --disable-pip-version-check"
        offline = "--no-deps --no-build-isolation --no-index"
        self.shell(f"""
            mkdir -p repo/client; cp -r {SOURCE}/client/python repo/client
            git -C repo init -q; git -C repo add .
            git -C repo -c user.name=test -c user.email=test@example.com commit -qm test
            {pip} wheel {offline} repo/client/python
            {pip} install {offline} --target wheel firth_client-*.whl
            {pip} install {offline} --target git "git+file://$PWD/repo#subdirectory=client/python"
        """)
        use = f"import firth; print(firth.KeyedVectors('{self.address}', 'news').vector_size)"
        for target in ("wheel", "git"):
            self.assertTrue((self.folder / target / "firth/py.typed").exists())
            self.assertEqual(self.shell(f'PYTHONPATH={target} {sys.executable} -c "{use}"'), "24\n")

    def test_the_fts5_example_finds_documents_without_the_querys_word(self):
        (self.folder / "few.jsonl").write_text(
            '{"id": 1, "text": "king"}\n{"id": 2, "text": "lake"}\n{"id": 3, "text": "oven"}\n'
        )
        example = f"{sys.executable} {SOURCE}/client/python/examples/fts5_search.py"
        found = self.shell(
            f"PYTHONPATH={SOURCE}/client/python {example} few.jsonl papers 'river\" OR (' "
            f"--server {self.address}"
        )
        self.assertEqual(found.split()[0], "2")


if __name__ == "__main__":
    unittest.main()
