"""Runs the sh and python examples of the pages about interfaces."""

import os
import re
import shutil
import sys
import unittest

from serving import SOURCE, ServerTest, require

require("grpc", "numpy")


class Docs(ServerTest):
    def run_examples(self, page):
        text = (SOURCE / "docs" / page).read_text()
        text = text.replace("localhost:50051", self.address).replace("localhost:8080", self.http)
        examples = re.findall(r"^```(sh|python)\n(.*?)^```", text, re.MULTILINE | re.DOTALL)
        self.assertTrue(examples)
        for language, code in examples:
            with self.subTest(code=code):
                if language == "python":
                    (self.folder / "example.py").write_text(code)
                    self.shell(f"PYTHONPATH={SOURCE}/client/python {sys.executable} example.py")
                else:
                    self.shell(code)

    def test_command_line(self):
        self.run_examples("commands.md")

    def test_search(self):
        self.run_examples("search.md")

    def test_texts(self):
        self.run_examples("texts.md")

    def test_training_again(self):
        self.run_examples("retraining.md")

    def test_http(self):
        self.run_examples("http.md")

    def test_python(self):
        self.run_examples("python.md")

    @unittest.skipUnless(shutil.which("grpcurl"), "grpcurl is not installed")
    def test_grpc(self):
        self.run_examples("service.md")

    def test_the_cpp_example_builds_against_an_installed_firth(self):
        build = os.environ["FIRTH_BUILD"]
        if "-fsanitize" in self.shell(f"grep CMAKE_CXX_FLAGS: {build}/CMakeCache.txt"):
            self.skipTest("a sanitised library needs a sanitised program")
        nearest = self.shell(f"""
            (cmake --install {build} --prefix prefix; cp -r {SOURCE}/client/cpp/example .
             cmake -S example -B out -DCMAKE_PREFIX_PATH=$PWD/prefix; cmake --build out) >&2
            out/nearest {self.address} news river | cut -f1
        """)
        self.assertEqual(nearest, self.shell("firth neighbors news river -k 5 | cut -f1"))


if __name__ == "__main__":
    unittest.main()
