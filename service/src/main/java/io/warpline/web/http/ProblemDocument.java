package io.warpline.web.http;

import io.warpline.format.json.Json;
import io.warpline.problem.Code;
import io.warpline.problem.Problem;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.springframework.http.HttpHeaders;
import org.springframework.http.HttpStatus;
import org.springframework.http.MediaType;
import tools.jackson.core.JsonGenerator;

/** The body of an error reply: RFC 9457's problem details, with our {@code code}, {@code step} and {@code field}. */
public record ProblemDocument(int status, Problem problem) {
    /** The request attribute that holds the request's document, for the log, and for Tomcat if no route could send it. */
    public static final String ATTRIBUTE = ProblemDocument.class.getName();

    private static final String RETRY_SECONDS = "1";

    public static ProblemDocument of(Problem problem) {
        return new ProblemDocument(status(problem.code()), problem);
    }

    /** For a refusal by Tomcat or Spring, which comes as a status and perhaps a reason. */
    public static ProblemDocument ofStatus(int status, @Nullable String reason) {
        String why = reason == null || reason.isBlank() ? "" : " (" + Problem.quote(reason) + ")";
        Problem problem = switch (status) {
            case 404 -> new Problem(Code.NOT_FOUND, "there is no such route; /docs lists them.");
            case 405 -> new Problem(Code.METHOD_NOT_ALLOWED, "this route does not take that method; use one in Allow.");
            case 406 -> new Problem(Code.NOT_ACCEPTABLE, "this route can't give what Accept asks for; drop it.");
            case 415 -> new Problem(Code.UNSUPPORTED_FORMAT, "this route can't read that Content-Type; see /docs.");
            case 500 -> new Problem(Code.INTERNAL, "the service failed, and its log says how; please report it.");
            case 503 -> new Problem(Code.SHUTTING_DOWN, "the service is not taking requests; retry shortly.");
            default ->
                new Problem(
                        Code.MALFORMED_PARAMETER,
                        "the request can't be read" + why + "; check its URL, its parameters and its headers.");
        };
        return new ProblemDocument(status, problem);
    }

    public static int status(Code code) {
        return switch (code) {
            case MALFORMED_BODY, MALFORMED_PARAMETER -> 400;
            case UNAUTHORIZED -> 401;
            case FORBIDDEN -> 403;
            case NOT_FOUND -> 404;
            case METHOD_NOT_ALLOWED -> 405;
            case NOT_ACCEPTABLE -> 406;
            case BODY_TIMEOUT -> 408;
            case CONFLICT, CANCELLED -> 409;
            case OUTPUTS_NOT_KEPT -> 410;
            case PRECONDITION_FAILED -> 412;
            case TOO_LARGE -> 413;
            case UNSUPPORTED_FORMAT -> 415;
            case INVALID_ARGUMENT,
                    SHAPE_MISMATCH,
                    INVALID_DTYPE,
                    INVALID_DATA,
                    NOT_CONVERGED,
                    UNKNOWN_NAME,
                    UNKNOWN_OP,
                    UNKNOWN_DEVICE,
                    KERNEL_REFUSED,
                    COMPILE_FAILED,
                    KERNEL_FAILED,
                    IDEMPOTENCY_KEY_REUSED,
                    LIBRARY_MISSING -> 422;
            case DEPENDENCY_FAILED -> 424;
            case QUEUE_FULL, MEMORY_FULL -> 429;
            case INTERNAL, DATA_DAMAGED, STORAGE_REFUSED -> 500;
            case DEVICE_LOST, SHUTTING_DOWN, STORAGE_UNAVAILABLE -> 503;
            case TIMEOUT -> 504;
            case STORAGE_FULL, QUOTA_FULL -> 507;
        };
    }

    /** Writes the document as the next value. */
    public void write(JsonGenerator json) {
        json.writeStartObject();
        writeMembers(json);
        json.writeEndObject();
    }

    private void writeMembers(JsonGenerator json) {
        HttpStatus known = HttpStatus.resolve(status);
        json.writeStringProperty("type", "about:blank");
        json.writeStringProperty("title", known == null ? "Error" : known.getReasonPhrase());
        json.writeNumberProperty("status", status);
        writeProblem(problem, json);
    }

    /** Adds the members that an error and a warning share to an open object. */
    public static void writeProblem(Problem problem, JsonGenerator json) {
        json.writeStringProperty("code", problem.code().wireName());
        json.writeStringProperty("detail", problem.detail());
        if (problem.step() != null) {
            json.writeStringProperty("step", problem.step());
        }
        if (problem.field() != null) {
            json.writeStringProperty("field", problem.field());
        }
        problem.texts().forEach(json::writeStringProperty);
    }

    /** Adds the member that OpenAI's clients read. They ignore the rest. */
    private void writeOpenAiError(JsonGenerator json) {
        json.writeObjectPropertyStart("error");
        json.writeStringProperty("message", problem.detail());
        json.writeStringProperty("type", status < 500 ? "invalid_request_error" : "server_error");
        json.writeStringProperty("param", problem.field());
        json.writeStringProperty("code", problem.code().wireName());
        json.writeEndObject();
    }

    /** Sends this as the reply and flushes it, so that a client that is still uploading can read it. */
    public void send(HttpServletRequest request, HttpServletResponse response) throws IOException {
        request.setAttribute(ATTRIBUTE, this);
        String path = Objects.requireNonNullElse(request.getRequestURI(), ""); // A malformed request has none.
        // Clients of the Open Inference Protocol read the message from "error", and ignore the rest.
        boolean inference = (path + "/").startsWith(request.getContextPath() + "/v2/");
        boolean embeddings = path.equals(request.getContextPath() + "/v1/embeddings");
        ByteArrayOutputStream body = new ByteArrayOutputStream();
        try (JsonGenerator json = Json.generator(body)) {
            json.writeStartObject();
            if (inference) {
                json.writeStringProperty("error", problem.detail());
            } else if (embeddings) {
                writeOpenAiError(json);
            }
            writeMembers(json);
            json.writeEndObject();
        }
        response.resetBuffer();
        response.setStatus(status);
        response.setContentType(
                inference ? MediaType.APPLICATION_JSON_VALUE : MediaType.APPLICATION_PROBLEM_JSON_VALUE);
        response.setContentLength(body.size());
        if (status == 429 || status == 503) {
            response.setHeader(HttpHeaders.RETRY_AFTER, RETRY_SECONDS);
        }
        body.writeTo(response.getOutputStream());
        response.flushBuffer();
    }
}
