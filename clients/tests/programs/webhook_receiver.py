"""Receives webhooks on a free loopback port, and verifies each with the standardwebhooks package.

It prints its port, and then a line of JSON for each delivery. It answers the first one with 503.
"""

import json
import sys
from http.server import BaseHTTPRequestHandler, HTTPServer

from standardwebhooks import Webhook, WebhookVerificationError

SECRETS = sys.argv[1:]
statuses = [503]


def verified(secret, body, headers):
    try:
        return Webhook(secret).verify(body, headers)
    except WebhookVerificationError:
        return None


class Receiver(BaseHTTPRequestHandler):
    def do_POST(self):
        body = self.rfile.read(int(self.headers["Content-Length"]))
        self.send_response(statuses.pop() if statuses else 204)
        self.end_headers()
        messages = [verified(secret, body, dict(self.headers)) for secret in SECRETS]
        print(json.dumps({"id": self.headers["webhook-id"], "messages": messages}), flush=True)


with HTTPServer(("127.0.0.1", 0), Receiver) as server:
    print(server.server_port, flush=True)
    server.serve_forever()
