package io.warpline.web;

import static org.assertj.core.api.Assertions.assertThat;

import com.networknt.schema.SchemaRegistry;
import com.networknt.schema.SpecificationVersion;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.yaml.snakeyaml.Yaml;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.ObjectNode;

/** Holds requests and replies to the OpenAPI file that a service gives. A member that it does not describe is a fault. */
public final class Contract {
    private static final SchemaRegistry SCHEMAS = SchemaRegistry.withDefaultDialect(SpecificationVersion.DRAFT_2020_12);

    private final JsonNode document;

    public Contract(Client client) {
        Map<String, Object> yaml =
                new Yaml().load(client.get("/openapi.yaml").expect(200).text());
        document = JsonMapper.shared().valueToTree(yaml);
        document.at("/components/schemas").forEach(schema -> {
            if (schema.has("required") && !schema.has("additionalProperties")) {
                ((ObjectNode) schema).put("additionalProperties", false);
            }
        });
    }

    /** The operation at a path as the contract spells it, such as {@code /v1/ops/{op}}. */
    public JsonNode operation(String method, String path) {
        return document.get("paths").required(path).required(method.toLowerCase(Locale.ROOT));
    }

    /** Whether it has an operation for a route, whatever it calls the path's variables. */
    boolean describes(Route route) {
        return document.get("paths").properties().stream()
                .filter(path -> path.getValue().has(route.method().toLowerCase(Locale.ROOT)))
                .anyMatch(path ->
                        new Route(route.method(), path.getKey()).path("x").equals(route.path("x")));
    }

    /** What is wrong with a JSON body for an operation. */
    public List<String> faultsOfRequest(String method, String path, String json) {
        JsonNode schema =
                resolve(operation(method, path).required("requestBody")).at("/content/application~1json/schema");
        return faults(schema, JsonMapper.shared().readTree(Client.json(json)));
    }

    public void checkReply(String method, String path, Reply reply) {
        JsonNode responses = operation(method, path).required("responses");
        String status = Integer.toString(reply.status());
        JsonNode response =
                resolve(responses.required(responses.has(status) || reply.status() < 400 ? status : "default"));
        response.path("headers").properties().forEach(header -> {
            if (resolve(header.getValue()).path("required").asBoolean(false)) {
                assertThat(reply.header(header.getKey())).as(header.getKey()).isNotNull();
            }
        });
        if (reply.body().length > 0) {
            String type = reply.header("Content-Type").replaceFirst(";.*", "");
            JsonNode schema = response.required("content").required(type).required("schema");
            if (type.endsWith("json")) {
                assertThat(faults(schema, reply.json())).as(reply::text).isEmpty();
            }
        }
    }

    private JsonNode resolve(JsonNode node) {
        return node.has("$ref")
                ? document.requiredAt(node.get("$ref").asString().substring(1))
                : node;
    }

    private List<String> faults(JsonNode schema, JsonNode value) {
        ObjectNode root = ((ObjectNode) schema).deepCopy();
        root.set("components", document.get("components"));
        return SCHEMAS.getSchema(root).validate(value).stream()
                .map(Object::toString)
                .toList();
    }
}
