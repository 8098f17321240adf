"""Calls a service on this machine, through the shipped client or as a bare HTTP caller."""

import contextlib
import http.client
import io
import json
import socket
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import warpline
from numpy.typing import NDArray
from warpline import _errors, _wire

Json = dict[str, Any]
Arrays = Mapping[str, NDArray[Any]]


def npy(array: NDArray[Any]) -> bytes:
    np.save(file := io.BytesIO(), array)
    return file.getvalue()


@dataclass(frozen=True)
class Reply:
    status: int
    headers: http.client.HTTPMessage
    content: bytes

    @property
    def text(self) -> str:
        return self.content.decode()

    @property
    def json(self) -> Json:
        return dict(json.loads(self.content))

    def accepted(self) -> "Reply":
        """Raises the client's error for a refusal."""
        if self.status >= 300:
            raise _errors.from_reply(self.status, self.content)
        return self


class Connection(http.client.HTTPConnection):
    """A kept connection that sends prepared bytes and adds nothing to them, so that a timed call times the service."""

    def __init__(self, port: int) -> None:
        super().__init__("127.0.0.1", port, timeout=300)

    def call(self, method: str, path: str, body: Any = None, headers: Mapping[str, str] = {}) -> Reply:
        """Gives the reply whatever its status. A dict is sent as JSON."""
        self.request(method, path, json.dumps(body).encode() if isinstance(body, dict) else body, dict(headers))
        response = self.getresponse()
        return Reply(response.status, response.headers, response.read())


class Client(warpline.Client):
    """The shipped client with no retries, which also takes job documents and reaches the routes that it leaves out."""

    def __init__(self, port: int, key: str = "", device: str | None = None) -> None:
        super().__init__(f"127.0.0.1:{port}", key=key, device=device, retries=0, progress=False)
        self.port = port
        self._credentials = {"Authorization": f"Bearer {key}"} if key else {}

    def report(self, job: Json, inputs: Arrays) -> Json:
        """Runs a job and gives its JSON reply, with the kernels and their times."""
        return dict(self._http.json("POST", "/v1/jobs", _wire.form({"job": job, **inputs})))

    def outputs(self, job: Json, inputs: Arrays) -> tuple[Arrays, list[str]]:
        """Runs a job and gives its outputs, and the names of the kernels that ran."""

        def read(reply: _wire.Reply) -> tuple[Arrays, list[str]]:
            return _wire.read_tensors(reply)[0], reply.headers["Warpline-Kernels"].split(",")

        return self._http.request("POST", "/v1/jobs?format=safetensors", read, _wire.form({"job": job, **inputs}))

    def get(self, path: str) -> Json:
        return self.send("GET", path).accepted().json

    def versions(self, device: str = "cpu") -> dict[str, str]:
        """Those of the service, and of the libraries that it uses on a device."""
        info, properties = self.get("/actuator/info"), self.get(f"/actuator/devices/{device}")["properties"]
        libraries = {"driver": "driverVersion", "NVRTC": "nvrtcVersion", "cuBLAS": "cublasVersion"}
        found = {name: properties[key] for name, key in libraries.items() if key in properties}
        if "cuBLAS" in found:
            found["cuBLAS"] += f" (binding `{properties['cublasBinding']}`)"
        return {"Warpline": info["build"]["version"], "Java": info["java"]["version"], **found}

    @contextlib.contextmanager
    def stored(self, name: str, array: NDArray[Any], dtype: str) -> Iterator[None]:
        """Keeps the array's bytes as a tensor of that type inside a `with`. No idempotency key uses up the quota."""
        path, body = f"/v1/tensors/{name}", _wire.encode(array)
        self.send("PUT", f"{path}?durable=false", body.chunks[0], {**body.headers, "Warpline-Dtype": dtype}).accepted()
        try:
            yield
        finally:
            self.send("DELETE", path).accepted()

    def send(self, method: str, path: str, body: Any = None, headers: Mapping[str, str] = {}) -> Reply:
        """As `Connection.call`, on a new connection."""
        with contextlib.closing(Connection(self.port)) as connection:
            return connection.call(method, path, body, {**self._credentials, **headers})

    def begin(self, path: str, headers: Mapping[str, object], first_bytes: bytes) -> socket.socket:
        """Sends the start of a POST, and gives its socket, for a caller that will misbehave."""
        fields = {"Host": "localhost", **self._credentials, **headers}
        head = "".join(f"{name}: {value}\r\n" for name, value in fields.items())
        connection = socket.create_connection(("127.0.0.1", self.port), timeout=60)
        connection.sendall(f"POST {path} HTTP/1.1\r\n{head}\r\n".encode() + first_bytes)
        return connection
