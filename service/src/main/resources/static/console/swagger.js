// Starts Swagger UI at /docs, whose Content-Security-Policy allows no inline script.

import {urlOf} from "./core/root.js";

const FILE = {type: "string", format: "binary"};
const EXTENSIONS = new Map([
  ["application/x-npy", "npy"],
  ["application/x-npz", "npz"],
  ["application/x-safetensors", "safetensors"],
  ["application/octet-stream", "bin"],
]);

/**
 * The parts that a route's form offers. The contract leaves them open, since their names are the caller's to choose,
 * but Swagger UI shows a file picker only for a part that has a name.
 *
 * @type {(path: string) => string[]}
 */
function usualParts(path) {
  if (path === "/v1/jobs") return ["job", "x", "y", "weights"];
  if (path.startsWith("/v1/ops/") || path.startsWith("/v1/programs/")) return ["x", "y", "a", "b"];
  return ["file"];
}

/**
 * Gives every multipart body its file pickers, and gives each op such a body, with one picker for each operand.
 *
 * @type {(contract: any) => any}
 */
function withFilePickers(contract) {
  const formOf = (/** @type {string[]} */ parts) => ({
    schema: {type: "object", properties: Object.fromEntries(parts.map((part) => [part, FILE]))},
  });
  for (const [path, methods] of Object.entries(contract.paths)) {
    for (const [method, {requestBody}] of Object.entries(methods)) {
      const content = requestBody?.content ?? {};
      const fields = content["application/json"]?.schema.allOf?.at(-1).properties ?? {};
      const operands = Object.keys(fields).filter((name) => fields[name].$ref?.endsWith("/Operand"));
      if (operands.length && path.startsWith("/v1/ops/")) content["multipart/form-data"] = formOf(operands);
      else if (content["multipart/form-data"] && !content["multipart/form-data"].schema.properties) {
        content["multipart/form-data"] = formOf(method === "patch" ? ["indices", "values"] : usualParts(path));
      }
    }
  }
  return contract;
}

/**
 * Swagger UI shows a reply of a type that it does not know as text, which damages it, unless it is an attachment.
 *
 * @type {(reply: {headers: Record<string, string>}) => unknown}
 */
function asDownload(reply) {
  const extension = EXTENSIONS.get(reply.headers["content-type"]);
  if (extension) reply.headers["content-disposition"] = `attachment; filename="tensor.${extension}"`;
  return reply;
}

/**
 * Swagger UI sends a picker that was left empty as an empty part, which the service would take for an operand.
 *
 * @type {(request: {body?: unknown}) => unknown}
 */
function withoutEmptyParts(request) {
  if (request.body instanceof FormData) {
    for (const [name, part] of [...request.body]) if (!(part instanceof File)) request.body.delete(name);
  }
  return request;
}

/** @type {(update: (contract: unknown) => unknown) => (contract: unknown) => unknown} */
const updateJsonSpec = (update) => (contract) => update(withFilePickers(contract));

/**
 * Draws every route. From 150 on, Swagger UI's own list draws only those in sight, so the browser's search finds no others.
 *
 * @type {(system: any) => object}
 */
function wholeList({React: {createElement}}) {
  /** @param {any} props */
  function operations(props) {
    const {specSelectors, getComponent} = props;
    const [Tag, Operation] = [getComponent("OperationTag"), getComponent("OperationContainer", true)];
    /** @type {(op: any, tag: string) => unknown} */
    function route(op, tag) {
      const [path, method, specPath] = ["path", "method", "specPath"].map((name) => op.get(name));
      return createElement(Operation, {key: `${method} ${path}`, op, tag, path, method, specPath});
    }
    const groups = [...specSelectors.taggedOperations().entries()].map(([tag, tagObj]) => {
      const routes = [...tagObj.get("operations")]
        .filter((op) => specSelectors.validOperationMethods().includes(op.get("method")))
        .map((op) => route(op, tag));
      return createElement(Tag, {...props, key: tag, tag, tagObj, specUrl: specSelectors.url()}, routes);
    });
    return createElement("div", null, groups);
  }
  return {components: {operations}};
}

SwaggerUIBundle({
  url: urlOf("openapi.yaml"),
  dom_id: "#api",
  deepLinking: true,
  tryItOutEnabled: true,
  validatorUrl: null,
  plugins: [wholeList, () => ({statePlugins: {spec: {wrapActions: {updateJsonSpec}}}})],
  requestInterceptor: withoutEmptyParts,
  responseInterceptor: asDownload,
});
