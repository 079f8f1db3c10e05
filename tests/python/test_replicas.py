"""The Python client, and the C++ one, among replicas that freeze or are replaced."""

import os
import signal
import socket
import struct
import subprocess
import threading
import unittest
from unittest import mock

from serving import ServerTest, require

require("grpc", "google.protobuf", "numpy")

import firth


class Resolver:
    """A DNS server on loopback that gives every name the IPv4 address `answer`."""

    def __init__(self, answer):
        self.answer = answer
        self.socket = socket.socket(type=socket.SOCK_DGRAM)
        self.socket.bind(("127.0.0.1", 0))
        self.port = self.socket.getsockname()[1]
        threading.Thread(target=self.serve, daemon=True).start()

    def serve(self):
        while True:
            query, client = self.socket.recvfrom(512)
            question = query[12 : query.index(b"\0", 12) + 5]
            wants_ipv4 = question.endswith(b"\0\1\0\1")
            record = struct.pack("!3HIH", 0xC00C, 1, 1, 0, 4) + socket.inet_aton(self.answer)
            header = query[:2] + struct.pack("!5H", 0x8180, 1, wants_ipv4, 0, 0)
            self.socket.sendto(header + question + record * wants_ipv4, client)


class Replicas(ServerTest):
    def replica(self, address=":0"):
        server, listening = self.serve("--listen", address)
        return server, listening["address"]

    def clients(self, target):
        """For each client, a function that makes one call and fails if that does."""
        python = firth.KeyedVectors(target, "news")
        command = [f"{os.environ['FIRTH_BUILD']}/tests/line_client", target, "news"]
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        cpp = self.enterContext(subprocess.Popen(command, text=True, **pipes))

        def ask_cpp():
            print("river", file=cpp.stdin, flush=True)
            self.assertEqual(cpp.stdout.readline(), "OK\n")

        return [lambda: python.most_similar("river"), ask_cpp]

    def call(self, clients, times=20):
        for ask in clients * times:
            ask()

    def test_a_frozen_replica_is_dropped_and_no_call_fails(self):
        frozen, address = self.replica()
        clients = self.clients(f"ipv4:{address},{self.address}")
        self.call(clients)
        frozen.send_signal(signal.SIGSTOP)
        self.call(clients)

    def test_no_call_fails_when_dns_names_a_new_server_and_the_old_one_stops(self):
        old, address = self.replica("127.0.0.2:0")
        port = address.split(":")[1]
        resolver = Resolver("127.0.0.2")
        clients = self.clients(f"dns://127.0.0.1:{resolver.port}/firth.test.:{port}")
        self.call(clients)
        for host, stop in (("127.0.0.3", signal.SIGTERM), ("127.0.0.4", signal.SIGKILL)):
            new, _ = self.replica(f"{host}:{port}")
            resolver.answer = host
            old.send_signal(stop)
            while old.poll() is None:
                self.call(clients, 1)
            self.call(clients)
            old = new

    def test_loopback_is_reached_without_the_proxy(self):
        with socket.socket() as unused:
            unused.bind(("127.0.0.1", 0))
            proxy = f"http://127.0.0.1:{unused.getsockname()[1]}"
            settings = dict.fromkeys(("grpc_proxy", "https_proxy", "http_proxy"), proxy)
            with mock.patch.dict(os.environ, settings, no_proxy="", no_grpc_proxy=""):
                port = self.address.split(":")[1]
                for target in (self.address, f"localhost:{port}", f"dns:///{self.address}"):
                    self.call(self.clients(target), 1)
                    self.assertEqual(self.shell(f"firth health --server {target}"), "SERVING\n")


if __name__ == "__main__":
    unittest.main()
