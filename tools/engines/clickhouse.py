"""Serves chdb, which is ClickHouse's engine as a library, behind the part of ClickHouse's HTTP interface that rocky uses."""

import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

from chdb import session

engine, turn = session.Session("data"), threading.Lock()
NO_SETTINGS = {"query_id", "default_format", "wait_end_of_query"}


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        parameters = dict(parse_qsl(urlsplit(self.path).query))
        statement = self.rfile.read(int(self.headers["Content-Length"])).decode()
        try:
            with turn:
                engine.query("SET " + ", ".join(f"{name} = '{value}'" for name, value in parameters.items() if name not in NO_SETTINGS))
                status, body = 200, engine.query(statement, parameters["default_format"]).bytes()
        except Exception as refusal:
            status, body = 500, str(refusal).encode()
        self.send_response(status)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)


ThreadingHTTPServer(("127.0.0.1", int(sys.argv[1])), Handler).serve_forever()
