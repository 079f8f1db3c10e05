"""A real server over small trained spaces, for the tests in this folder."""

import importlib.util
import json
import os
import random
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

SOURCE = Path(__file__).resolve().parents[2]
DATA = Path(os.environ.get("FIRTH_TEST_DATA", "absent"))
sys.path[:0] = [str(SOURCE / "client/python")]

TOPICS = [
    "river lake stream water rain flood bank heavy wet",
    "king queen man woman prince crown",
    "apple pie cake sugar oven pastry",
    "apple laptop keyboard screen software battery",
]


def require(*modules):
    """Exits with the code that CTest shows as a skip."""
    for module in modules:
        if importlib.util.find_spec(module) is None:
            print(f"skipped: {sys.executable} has no {module}")
            sys.exit(77)


def documents():
    chooser = random.Random(1)
    for number in range(1200):
        words = chooser.choices([*TOPICS[number % 4].split(), "the", "of"], k=14)
        topic = ["weather", "royalty", "baking", "computers"][number % 4]
        fields = {"topic": topic, "price": number % 100}
        yield {"id": f"doc{number}", "title": "", "text": " ".join(words), **fields}


class ServerTest(unittest.TestCase):
    """Serves "news" (skip-gram), "papers" (LSA) and "shop" (search) from a scratch folder."""

    @classmethod
    def setUpClass(cls):
        cls.folder = Path(cls.enterClassContext(tempfile.TemporaryDirectory()))
        (cls.folder / "docs.jsonl").write_text("\n".join(map(json.dumps, documents())))
        cls.shell("firth train docs.jsonl --name news --model skipgram --sample 0 --dim 24")
        cls.shell("firth train docs.jsonl --name papers --model lsa --dim 4")
        search = "--model search --dim 16 --epochs 1 --keep-field topic,price"
        cls.shell(f"firth train docs.jsonl --name shop {search}")
        cls.server, listening = cls.serve("--listen", ":0", "--http", ":0")
        cls.address, cls.http = listening["address"], listening["http"]

    @classmethod
    def serve(cls, *flags):
        command = ["firth", "serve", *flags]
        server = subprocess.Popen(command, cwd=cls.folder, stderr=subprocess.PIPE, text=True)
        cls.enterClassContext(server)
        cls.addClassCleanup(server.kill)
        events = map(json.loads, server.stderr)
        return server, next(event for event in events if event["event"] == "listening")

    @classmethod
    def shell(cls, script):
        command = ["bash", "-eo", "pipefail", "-c", script]
        done = subprocess.run(command, cwd=cls.folder, capture_output=True, text=True, check=False)
        assert done.returncode == 0, f"{script}\n{done.stdout}\n{done.stderr}"
        return done.stdout
