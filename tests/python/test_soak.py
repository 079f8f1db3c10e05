"""A few seconds of bench/soak.py."""

import sys
import tempfile
import unittest
from pathlib import Path

from serving import SOURCE, require

require("grpc", "google.protobuf", "numpy")
sys.path.append(str(SOURCE / "bench"))

from soak import Soak


class ShortSoak(unittest.TestCase):
    def test_no_answer_is_wrong_and_everything_is_given_back(self):
        folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        soak = Soak(Path("firth"), folder, pause=0.005)
        with soak.serving() as server:
            before = soak.holdings(server)
            for seed in range(10):
                soak.run(server, seconds=5, seed=seed)
                if len(set(soak.events)) == 3:  # Answers, vanished clients and rotations.
                    break
            self.assertEqual(soak.wrong, [])
            self.assertEqual(len(set(soak.events)), 3)
            self.assertTrue(soak.gives_back(server, before), (before, soak.holdings(server)))


if __name__ == "__main__":
    unittest.main()
