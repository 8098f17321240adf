"""Models through the clients. all-MiniLM-L6-v2 takes text, and is held to ONNX Runtime and Hugging Face's tokenizer."""

import json
import sys
from pathlib import Path

import huggingface_hub
import numpy as np
import onnx
import onnxruntime
import pandas
import pytest
import tokenizers
import tritonclient.http
import warpline
from numpy.testing import assert_allclose, assert_array_equal

TEXTS = ["my card was declined", "Où est ma carte bleue ? 💳", "NaN", "how do I top up, and what does it cost?"]
# The components of a unit vector are about 0.05, and each has come through six layers in float32.
TOLERANCE = {"rtol": 0, "atol": 5e-6}


@pytest.fixture(scope="module")
def folder():
    files = ["onnx/model.onnx", "tokenizer.json"]
    return Path([huggingface_hub.hf_hub_download("Xenova/all-MiniLM-L6-v2", file) for file in files][-1]).parent


@pytest.fixture(scope="module")
def tokenizer(folder):
    loaded = tokenizers.Tokenizer.from_file(str(folder / "tokenizer.json"))
    loaded.no_padding()
    loaded.no_truncation()
    return loaded


@pytest.fixture(scope="module")
def reference(folder, tokenizer):
    """Embeds each text by itself, so with no padding."""
    session = onnxruntime.InferenceSession(folder / "onnx/model.onnx", providers=["CPUExecutionProvider"])

    def embed(text):
        ids = np.array([tokenizer.encode(text).ids])
        inputs = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        mean = session.run(None, inputs)[0][0].mean(axis=0)
        return mean / np.linalg.norm(mean)

    return lambda texts: np.array([embed(text) for text in texts])


@pytest.fixture(scope="module")
def minilm(url, key, folder):
    with warpline.Client(url, key=key) as wl:
        yield wl.put_model("minilm", folder / "onnx/model.onnx", folder / "tokenizer.json")
        wl.program("minilm").delete()


def test_texts_of_unlike_lengths_agree_with_onnx_runtime(minilm, reference):
    # The file's own settings would cut the long text at 128 tokens.
    texts = [*TEXTS, "Is the café open?\nIt costs 5 €. " * 40, ""]

    assert_allclose(minilm(text=texts)["embedding"], reference(texts), **TOLERANCE)
    assert minilm.info().parameters == {"text": ("string", ("batch",))}
    assert minilm.info().batches


@pytest.mark.parametrize("form", [tuple, np.array, pandas.Series, lambda texts: texts[0]])
def test_texts_come_in_any_container(minilm, reference, form):
    assert_allclose(minilm(form(TEXTS[:1]))["embedding"], reference(TEXTS[:1]), **TOLERANCE)


def test_the_limit_is_the_models_own(minilm):
    with pytest.raises(warpline.InvalidRequestError, match="index 1 has 513 tokens, and the limit is 512"):
        minilm(text=["a", "a " * 511])


def test_a_background_job_embeds_and_searches(wl, minilm, reference):
    _, rows = wl.lazy.search(minilm.lazy(text="my payment was refused")["embedding"], reference(TEXTS), 1)

    assert_array_equal(wl.submit(rows).result()[0], [[0]])


@pytest.mark.parametrize("binary", [True, False])
def test_tritons_client_sends_text(url, key, minilm, reference, binary):
    text = tritonclient.http.InferInput("text", [len(TEXTS)], "BYTES")
    text.set_data_from_numpy(np.array([it.encode() for it in TEXTS], object), binary_data=binary)

    with tritonclient.http.InferenceServerClient(url.removeprefix("http://")) as triton:
        result = triton.infer("minilm", [text], headers={"Authorization": f"Bearer {key}"})

    assert_allclose(result.as_numpy("embedding"), reference(TEXTS), **TOLERANCE)


def test_openais_package_and_langchain(run, programs_of, clients, minilm, reference, tokenizer):
    untraced = {"LANGSMITH_TRACING": "false", "LANGCHAIN_TRACING_V2": "false"}
    program = clients / "tests/programs/openai_user.py"

    got = json.loads(run(programs_of("openai") / "python", program, "minilm", *TEXTS, **untraced))

    assert len(got["embeddings"]) == 5
    for way, embeddings in got["embeddings"].items():
        assert_allclose(embeddings, reference(TEXTS), **TOLERANCE, err_msg=way)
    assert got["tokens"] == sum(len(tokenizer.encode(text)) for text in TEXTS)
    assert got["ids"][:3] == ["UnprocessableEntityError", "invalid_argument", "input"]
    assert "check_embedding_ctx_length=False" in got["ids"][3]
    assert got["unknown"][:2] == ["NotFoundError", "not_found"]
    assert got["key"][:2] == ["AuthenticationError", "unauthorized"]


def test_the_java_client(run, clients, jar, folder, reference):
    program = clients / "tests/programs/ModelUser.java"

    printed = run("java", "-cp", jar, program, folder / "onnx/model.onnx", folder / "tokenizer.json", *TEXTS[2:])

    parameters, called, stepped = printed.splitlines()
    assert parameters == "{text=TensorType[dtype=null, shape=[batch]]}"
    assert_allclose([json.loads(called), json.loads(stepped)], [reference(TEXTS[2:]).ravel()] * 2, **TOLERANCE)


def test_the_example(run, clients, folder, tmp_path):
    (tmp_path / "texts.csv").write_text('text,category\nmy card was declined,card\n"rain, then sun",weather\n')
    (tmp_path / "test.csv").write_text("category,text\nweather,a storm is coming\nweather,my payment was refused\n")
    command = [clients.parent / "examples/text_search.py", folder, "texts.csv", "is it sunny?", "--test=test.csv"]

    lines = run(sys.executable, *command, PYTHONPATH=str(clients / "python/src")).splitlines()

    assert lines[1].endswith("rain, then sun")
    assert lines[-1] == "accuracy: 0.5000"


def test_a_model_with_external_data(wl, tmp_path):
    model = onnx.parser.parse_model(
        '<ir_version: 8, opset_import: ["": 17]> scale (float[n, 2] x) => (float[n, 2] y) { y = Mul(x, w) }'
    )
    model.graph.initializer.append(onnx.numpy_helper.from_array(np.float32([2, 3]), "w"))
    onnx.save(model, tmp_path / "m.onnx", save_as_external_data=True, location="m.data", size_threshold=0)

    scale = wl.put_model("scale-2", tmp_path / "m.onnx", external_data={"m.data": (tmp_path / "m.data").read_bytes()})

    assert_array_equal(scale(np.float32([[1, 10]]))["y"], [[2, 30]])
    with pytest.raises(TypeError, match="is a model"):
        scale.source()
    scale.delete()
