"""Searching documents from Python and over HTTP."""

import asyncio
import json
import unittest
import urllib.request

from serving import ServerTest, require

require("grpc", "numpy")

import firth


class Search(ServerTest):
    def setUp(self):
        self.shop = firth.KeyedVectors(self.address, "shop")
        self.addCleanup(self.shop.close)

    def test_hits_have_fields_snippets_and_parts(self):
        results = self.shop.search("keybord", 3, explain=True)
        self.assertEqual((results.corrected, results.next_offset), ("keyboard", 3))
        for hit in results.hits:
            self.assertEqual(hit.fields["topic"], "computers")
            self.assertEqual({hit.snippet[a:b] for a, b in hit.highlights}, {"keyboard"})
            self.assertAlmostEqual(sum(hit.parts.values()), hit.score, places=4)
        later = self.shop.search("keyboard", 2, offset=1)
        self.assertEqual([hit.id for hit in later.hits], [hit.id for hit in results.hits[1:]])

    def test_conditions(self):
        where = {"topic": ["baking", "royalty"], "price": firth.Range(min=10, below=20)}
        hits = self.shop.search("apple", where=where, mode="keywords").hits
        self.assertEqual(len(hits), 10)
        for hit in hits:
            self.assertEqual(hit.fields["topic"], "baking")
            self.assertIn(hit.fields["price"], range(10, 20))
        with self.assertRaisesRegex(firth.InvalidArgumentError, "topic, price"):
            self.shop.search("apple", where={"colour": "red"})

    def test_batches_and_the_asynchronous_client(self):
        async def search():
            async with firth.AsyncKeyedVectors(self.address, "shop") as shop:
                return await shop.search_batch(["rain", "crown"])

        self.assertEqual(asyncio.run(search()), [self.shop.search(t) for t in ("rain", "crown")])

    def test_documents_vectors_give_the_cosines_of_a_search(self):
        documents = self.shop.documents()
        self.assertEqual(documents.vectors.shape[0], 1200)
        cosines = documents.vectors @ self.shop.embed("river flood").vectors[0]
        for hit in self.shop.search("river flood", mode="vectors").hits:
            self.assertAlmostEqual(hit.score, cosines[documents.ids.index(hit.id)], delta=0.01)

    def test_json(self):
        body = {"space": "shop", "text": "apple", "where": [{"field": "price", "equals": 6}]}
        url = f"http://{self.http}/v1/search-documents"
        with urllib.request.urlopen(url, json.dumps(body).encode()) as reply:
            found = json.load(reply)["documents"]
        self.assertEqual(found[0]["fields"], {"price": 6, "topic": "baking"})


if __name__ == "__main__":
    unittest.main()
