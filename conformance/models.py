"""ONNX models, as the tests put and call them."""

import uuid
from collections.abc import Mapping
from urllib.parse import urlencode

from conformance.dtypes import Array
from conformance.programs import Programs
from conformance.service import Reply, from_json


class Models(Programs):
    """A test's own models, under names that no other test has."""

    def new_name(self) -> str:
        self.names.append(f"test-{uuid.uuid4().hex}")
        return self.names[-1]

    def send(self, name: str, model: bytes, files: Mapping[str, bytes] | None = None, **options: object) -> Reply:
        """Puts a model as the body, or with `files` as the last of several parts."""
        path = f"/v1/programs/{name}?{urlencode({'device': self.service.device, **options})}"
        if files is None:
            return self.service.request("PUT", path, model)
        boundary = uuid.uuid4().hex
        head = f'--{boundary}\r\nContent-Disposition: form-data; name="{{0}}"; filename="{{0}}"\r\n\r\n'
        parts = (head.format(part).encode() + data + b"\r\n" for part, data in {**files, "model": model}.items())
        body = b"".join(parts) + f"--{boundary}--\r\n".encode()
        return self.service.request("PUT", path, body, {"Content-Type": f"multipart/form-data; boundary={boundary}"})

    def load(self, model: bytes, files: Mapping[str, bytes] | None = None, **options: object) -> str:
        name = self.new_name()
        reply = self.send(name, model, files, **options)
        assert reply.status == 201, reply.body
        return name

    def run(self, name: str, inputs: Mapping[str, Array]) -> dict[str, Array]:
        return outputs(self.call(name, inputs=inputs))


def outputs(reply: Reply) -> dict[str, Array]:
    return {name: from_json(tensor) for name, tensor in reply.ok().document["outputs"].items()}
