// Starts Swagger UI at /docs, whose Content-Security-Policy allows no inline script.

import {urlOf} from "./root.js";

SwaggerUIBundle({
  url: urlOf("openapi.yaml"),
  dom_id: "#api",
  deepLinking: true,
  tryItOutEnabled: true,
  validatorUrl: null,
});
