"""Embeds texts with the openai package and with LangChain's client, and prints what each gave as JSON."""

import base64
import json
import os
import struct
import sys

import openai
from langchain_openai import OpenAIEmbeddings

model, *texts = sys.argv[1:]
where = {"base_url": os.environ["WARPLINE_URL"] + "/v1", "api_key": os.environ["WARPLINE_KEY"]}
client = openai.OpenAI(**where, max_retries=0)


def embed(**options):
    return [item.embedding for item in client.embeddings.create(model=model, input=texts, **options).data]


def refusal(client=client, **request):
    try:
        client.embeddings.create(**{"model": model, "input": "a", **request})
    except openai.APIStatusError as error:
        return [type(error).__name__, error.code, error.param, error.body["message"]]


langchain = OpenAIEmbeddings(model=model, **where, check_embedding_ctx_length=False)
results = {
    "embeddings": {
        "default": embed(),
        "float": embed(encoding_format="float", user="someone"),
        "base64": [struct.unpack("<384f", base64.b64decode(it)) for it in embed(encoding_format="base64")],
        "documents": langchain.embed_documents(texts),
        "queries": [langchain.embed_query(text) for text in texts],
    },
    "tokens": client.embeddings.create(model=model, input=texts).usage.prompt_tokens,
    "ids": refusal(input=[[1, 2], [3]]),
    "unknown": refusal(model="absent"),
    "key": refusal(client.with_options(api_key="wrong")),
}
print(json.dumps(results))
