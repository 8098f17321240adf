"""The Python client, with a proxy between it and the service."""

import base64
import contextlib
import http.client
import shutil
import socket
import ssl
import subprocess
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import urlsplit

import numpy as np
import pytest
import warpline

HOST = "gpu.test"


class Proxy(BaseHTTPRequestHandler):
    """Passes each request on to the service. It can lose a reply, and end a tunnel with a certificate of its own."""

    def forward(self):
        self.server.seen.append((self.command, self.path, self.headers["Proxy-Authorization"]))
        body = self.rfile.read(int(self.headers["Content-Length"]))
        with contextlib.closing(http.client.HTTPConnection(self.server.service)) as service:
            service.request(self.command, self.path.removeprefix(f"http://{HOST}"), body, dict(self.headers))
            reply = service.getresponse()
            content = reply.read()
        if self.server.losses:
            if status := self.server.losses.pop():
                self.send_error(status)
            return
        self.send_response(reply.status)
        for name, value in reply.getheaders():
            if name not in ("Transfer-Encoding", "Connection"):
                self.send_header(name, value)
        self.end_headers()
        self.wfile.write(content)

    do_GET = do_POST = do_PUT = do_PATCH = do_DELETE = forward

    def do_CONNECT(self):
        self.server.seen.append((self.command, self.path, self.headers["Proxy-Authorization"]))
        self.send_response(200)
        self.end_headers()
        with self.server.tls.wrap_socket(self.connection, server_side=True) as tunnel:
            Proxy(tunnel, self.client_address, self.server)


@pytest.fixture
def proxy(url, monkeypatch):
    resolve = socket.getaddrinfo
    monkeypatch.setattr("socket.getaddrinfo", lambda _host, *rest: resolve("127.0.0.1", *rest))
    for variable in ["http_proxy", "https_proxy", "no_proxy"]:
        monkeypatch.delenv(variable, raising=False)
        monkeypatch.delenv(variable.upper(), raising=False)
    with ThreadingHTTPServer(("127.0.0.1", 0), Proxy) as server:
        server.service, server.seen, server.losses = urlsplit(url).netloc, [], []
        server.address = f"127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield server
        server.shutdown()


@pytest.mark.parametrize("loss", [None, 502, 503])
def test_a_write_whose_reply_is_lost_takes_effect_once(proxy, key, loss):
    def once(write):
        proxy.losses.append(loss)
        return write()

    wl = warpline.Client(proxy.address, key=key)
    n = once(lambda: wl.put("counter", [0], replace=False))
    assert once(lambda: wl.run((n + 1).sum(), store={"counter": n + 1}))[0] == 1
    once(lambda: (n + 1).store("counter"))
    once(lambda: n.append([7]))
    version = n.info().version
    once(lambda: n.update([1], [8], if_match=version))
    job = once(lambda: wl.submit(store={"counter": n + 1}))
    job.result()
    once(job.delete)
    with pytest.raises(warpline.OutputsNotKeptError):
        once(lambda: wl.run(wl.lazy(np.zeros(10_000)), store={"counter": n + 1}))
    assert n.get().tolist() == [4, 10]
    once(n.delete)


def test_https_goes_through_a_tunnel_and_the_proxy_alone_gets_its_password(proxy, key, monkeypatch, tmp_path):
    if not shutil.which("openssl"):
        pytest.skip("needs openssl")
    request = (
        f"req -x509 -newkey rsa:2048 -nodes -keyout key -out cert -subj /CN={HOST} -addext subjectAltName=DNS:{HOST}"
    )
    subprocess.run(["openssl", *request.split()], cwd=tmp_path, check=True, capture_output=True)
    proxy.tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    proxy.tls.load_cert_chain(tmp_path / "cert", tmp_path / "key")
    monkeypatch.setenv("HTTPS_PROXY", f"http://me:p%40ss@{proxy.address}")

    wl = warpline.Client(f"https://{HOST}", key=key, tls=ssl.create_default_context(cafile=tmp_path / "cert"))

    assert wl.add(1, 2) == 3
    assert proxy.seen == [
        ("CONNECT", f"{HOST}:443", "Basic " + base64.b64encode(b"me:p@ss").decode()),
        ("POST", "/v1/jobs?format=safetensors", None),
    ]


def test_http_goes_through_its_proxy_unless_the_host_is_excepted_or_local(proxy, url, key, monkeypatch):
    monkeypatch.setenv("HTTP_PROXY", proxy.address)
    monkeypatch.setenv("NO_PROXY", ".inside.test")

    for address in [f"http://{HOST}", url, url.replace("127.0.0.1", "gpu.inside.test")]:
        assert warpline.Client(address, key=key).add(1, 2) == 3

    assert proxy.seen == [("POST", f"http://{HOST}/v1/jobs?format=safetensors", None)]
    monkeypatch.setenv("HTTP_PROXY", f"socks5://me:secret@{proxy.address}")
    with pytest.raises(ValueError, match="HTTP_PROXY must be like") as refused:
        warpline.Client(HOST)
    assert "secret" not in str(refused.value)
