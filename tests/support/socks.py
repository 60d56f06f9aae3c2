"""A SOCKS5 proxy on loopback, which leads to one port on loopback whatever is asked of it."""

import select
import socket
import socketserver
import threading
from contextlib import contextmanager


class Handler(socketserver.StreamRequestHandler):
    rbufsize = 0

    def counted(self):
        return self.rfile.read(self.rfile.read(1)[0])

    def handle(self):
        self.rfile.read(1)
        login = ""
        if 2 in self.counted():  # the method of a name and a password
            self.wfile.write(b"\5\2")
            self.rfile.read(1)
            login = (self.counted() + b":" + self.counted()).decode()
            self.wfile.write(b"\1\0")
        else:
            self.wfile.write(b"\5\0")
        assert self.rfile.read(4) == b"\5\1\0\3", "it must ask for the host by name"
        self.server.asked.append((login, self.counted().decode()))
        self.rfile.read(2)
        with socket.create_connection(("127.0.0.1", self.server.target)) as far:
            self.wfile.write(b"\5\0\0\1" + bytes(6))
            other = {self.request: far, far: self.request}
            while data := (ready := select.select(list(other), [], [])[0][0]).recv(65536):
                other[ready].sendall(data)


@contextmanager
def socks_proxy(target):
    """Its `asked` has the login and the host of each connection."""
    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), Handler) as server:
        server.daemon_threads, server.block_on_close = True, False
        server.target, server.asked, server.port = target, [], server.server_address[1]
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()
