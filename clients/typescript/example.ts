// A product and a background job, through a client that is generated from openapi/warpline.yaml.
import createClient from "openapi-fetch";
import type { paths } from "./build/warpline.js";

const key = process.env.WARPLINE_KEY;
const warpline = createClient<paths>({
  baseUrl: process.env.WARPLINE_URL ?? "http://localhost:8080",
  headers: key ? { Authorization: `Bearer ${key}` } : {},
});

// With a key, a write that a proxy sends again takes effect once. A retry of your own must reuse the first key.
warpline.use({
  onRequest({ request }) {
    if (request.method !== "GET" && !request.headers.has("Idempotency-Key")) {
      request.headers.set("Idempotency-Key", crypto.randomUUID());
    }
    return request;
  },
});

// The contract's binary replies are typed as strings, and these calls ask for none.
function answer<T>(reply: { data?: T | string; error?: { detail: string } }): T {
  if (reply.data === undefined || typeof reply.data === "string") throw new Error(reply.error?.detail);
  return reply.data;
}

const product = answer(await warpline.POST("/v1/ops/matmul", { body: { a: [[1, 2], [3, 4]], b: [[5, 6], [7, 8]] } }));
console.log(JSON.stringify(product.outputs?.result.data));

const { id } = answer(
  await warpline.POST("/v1/jobs", {
    params: { header: { Prefer: "respond-async" } },
    body: {
      inputs: { x: { dtype: "float32", data: [[1, 2], [3, 4]] } },
      steps: [
        { id: "square", op: "matmul", a: "x", b: "x" },
        { id: "total", op: "sum", x: "square", axis: 0 },
      ],
    },
  }),
);
let job;
do {
  job = answer(await warpline.GET("/v1/jobs/{id}", { params: { path: { id }, query: { wait: 60 } } }));
} while (job.status === "queued" || job.status === "running");
console.log(job.status, JSON.stringify(job.outputs?.total.data ?? job.error));
