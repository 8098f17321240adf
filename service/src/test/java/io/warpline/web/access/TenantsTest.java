package io.warpline.web.access;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.DynamicTest.dynamicTest;

import io.warpline.web.Client;
import io.warpline.web.Connection;
import io.warpline.web.Reply;
import io.warpline.web.Route;
import io.warpline.web.Service;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A service that several tenants share. */
class TenantsTest {
    private static final String OWNER = key("owner");
    private static final String OTHER = key("other");
    private static final String MONITOR = key("monitor");
    private static final String AUTHORIZATION = "Authorization";
    private static final String[] LATER = {"Prefer", "respond-async"};

    /** All that may be had with no key, health aside. */
    private static final Set<String> OPEN =
            Set.of("/", "/docs", "/docs/", "/openapi.yaml", "/console/**", "/webjars/**");

    private static final Pattern LINK = Pattern.compile("(?:src|href)=\"(/[^\"]*)\"");

    private static final String PROGRAM = "{'steps': [{'id': 'y', 'op': 'abs', 'x': 424242}]}";

    private static Service service;
    private static List<Route> routes;
    private static String job;

    private static String key(String tenant) {
        return tenant + "-0123456789abcdef";
    }

    @BeforeAll
    static void start() {
        Stream<String> keys = Stream.of("owner", "other", "filler", "crowd", "later")
                .map(tenant -> "--warpline.auth.keys." + tenant + "=" + key(tenant));
        service = Service.start(Stream.concat(
                        keys,
                        Stream.of("--warpline.auth.monitor-key=" + MONITOR, "--warpline.limits.storage-quota=1MB"))
                .toArray(String[]::new));
        routes = Route.allOf(service.beans());
        call(OWNER, "PUT", "/v1/tensors/private", "[[424242]]").expect(201);
        call(OWNER, "PUT", "/v1/programs/private", PROGRAM).expect(201);
        job = call(OWNER, "POST", "/v1/ops/abs?x=private", "", LATER)
                .expect(202)
                .header("Warpline-Job");
        assertThat(call(OWNER, "GET", "/v1/jobs/" + job + "?wait=60", "").text())
                .contains("424242");
    }

    @AfterAll
    static void stop() {
        service.close();
    }

    private static Reply call(String key, String method, String path, String body, String... headers) {
        return call(key, method, path, Client.json(body), headers);
    }

    private static Reply call(String key, String method, String path, byte[] body, String... headers) {
        Stream<String> credentials = key == null ? Stream.empty() : Stream.of(AUTHORIZATION, "Bearer " + key);
        return service.client()
                .send(
                        method,
                        path,
                        body,
                        Stream.concat(credentials, Stream.of(headers)).toArray(String[]::new));
    }

    /** Calls a route on the owner's job or tensor, with a body that the route would take from the owner. */
    private static Reply call(String key, Route route) {
        if (route.isUnder("/v1/experiments/")) {
            return call(key, route.method(), route.path("gpu-vs-cpu"), "{'n': 2, 'repeats': 1, 'device': 'cpu'}");
        }
        boolean namesAnOp = route.isUnder("/v1/ops") || route.isUnder("/v2");
        String subject = route.isUnder("/v1/jobs") ? job : namesAnOp ? "abs" : "private";
        String body = switch (route.method()) {
            case "POST" ->
                route.isUnder("/v1/programs")
                        ? ""
                        : route.isUnder("/v1/tensors") ? "[[1]]" : jobOnTheOwnersTensor(route);
            case "PUT" -> route.isUnder("/v1/programs") ? PROGRAM.replace("424242", "1") : "[[1]]";
            case "PATCH" -> "{'indices': [0], 'values': [[1]]}";
            default -> "";
        };
        return call(key, route.method(), route.path(subject), route.pattern().endsWith("/cancel") ? "" : body);
    }

    private static String jobOnTheOwnersTensor(Route route) {
        if (route.isUnder("/v2")) {
            return "{'parameters': {'x': 'private'}}";
        }
        return route.isUnder("/v1/ops") ? "{'x': 'private'}" : "{'steps': [{'id': 'y', 'op': 'abs', 'x': 'private'}]}";
    }

    private static boolean runsAJob(Route route) {
        return route.method().equals("POST")
                && (route.isUnder("/v1/ops")
                        || route.isUnder("/v2/models")
                        || route.pattern().equals("/v1/jobs"));
    }

    private static boolean isOpen(Route route) {
        return route.method().equals("GET")
                && (OPEN.contains(route.pattern()) || route.isUnder("/actuator/health") || route.isUnder("/v2/health"));
    }

    private static void assertRefused(Route route, Reply reply, int status, String code, String phrase) {
        if (route.isUnder("/v2")) {
            reply.inferenceProblem(status, code, phrase);
        } else {
            reply.problem(status, code, phrase);
        }
    }

    @Test
    void theRoutesWereFound() {
        assertThat(routes)
                .contains(
                        new Route("POST", "/v1/ops/{name}"),
                        new Route("PATCH", "/v1/tensors/{name}/rows"),
                        new Route("POST", "/v1/experiments/{name}"),
                        new Route("POST", "/v2/models/{name}/infer"),
                        new Route("GET", "/actuator/prometheus"),
                        new Route("GET", "/"),
                        new Route("GET", "/webjars/**"));
    }

    @Test
    void everyFileOfThePagesLoadsWithAnyKeyOrNone() throws IOException {
        Path folder = Path.of("src/main/resources/static");
        List<String> paths = new ArrayList<>();
        try (Stream<Path> files = Files.walk(folder)) {
            files.filter(Files::isRegularFile).forEach(file -> paths.add("/" + folder.relativize(file)));
        }
        for (String page : List.of("/", "/docs")) {
            LINK.matcher(call(null, "GET", page, "").text()).results().forEach(link -> paths.add(link.group(1)));
        }

        assertThat(paths).contains("/console/app.js").anyMatch(path -> path.startsWith("/webjars/"));
        for (String path : paths) {
            for (String key : new String[] {null, "wrong", OTHER, MONITOR}) {
                assertThat(call(key, "GET", path, "").status()).as(path).isEqualTo(200);
            }
        }
    }

    @TestFactory
    Stream<DynamicTest> everyRouteRefusesNoKeyAndAWrongKey() {
        return routes.stream()
                .map(route -> dynamicTest(route.toString(), () -> {
                    for (String key :
                            new String[] {null, "wrong", OWNER + "0", OWNER.substring(0, OWNER.length() - 1)}) {
                        Reply reply = call(key, route);
                        if (isOpen(route)) {
                            assertThat(reply.status()).isIn(200, 302, 404);
                        } else {
                            assertRefused(
                                    route,
                                    reply,
                                    401,
                                    "unauthorized",
                                    key == null ? "Authorization: Bearer" : "not one of");
                            assertThat(reply.header("WWW-Authenticate")).startsWith("Bearer");
                            assertThat(reply.text()).doesNotContain("0123456789");
                        }
                    }
                }));
    }

    @TestFactory
    Stream<DynamicTest> theMonitorKeyReadsTheActuatorAndNothingElse() {
        return routes.stream()
                .filter(route -> !isOpen(route))
                .map(route -> dynamicTest(route.toString(), () -> {
                    Reply reply = call(MONITOR, route);
                    if (route.isUnder("/actuator") && route.method().equals("GET")) {
                        assertThat(reply.status()).isIn(200, 404);
                        assertThat(reply.text()).doesNotContain("0123456789abcdef");
                    } else if (route.isUnder("/v1/caller")) {
                        assertThat(reply.text())
                                .isEqualTo(
                                        "{\"name\":\"monitor\",\"tenant\":false,\"hasKey\":true,\"operator\":false}");
                    } else {
                        assertRefused(route, reply, 403, "forbidden", "monitor key");
                    }
                }));
    }

    @TestFactory
    Stream<DynamicTest> noRouteShowsOrChangesWhatAnotherTenantHas() {
        return routes.stream()
                .map(route -> dynamicTest(route.toString(), () -> {
                    Reply reply = call(OTHER, route);
                    call(OTHER, "DELETE", "/v1/tensors/private", "");

                    call(OTHER, "DELETE", "/v1/programs/private", "");

                    boolean namesOne = route.pattern().matches("/v1/(jobs|tensors|programs)/\\{.*");
                    if (namesOne) {
                        reply.expect(route.method().equals("PUT") ? 201 : 404);
                    } else if (runsAJob(route)) {
                        assertRefused(route, reply, 422, "unknown_name", "private");
                        assertThat(call(OWNER, route).expect(200).text()).contains("424242");
                    } else if (route.isUnder("/v1/experiments")) {
                        reply.expect(200);
                    } else if (route.isUnder("/actuator/prometheus")) {
                        assertRefused(route, reply, 403, "forbidden", "monitor key");
                        return;
                    } else {
                        assertThat(reply.text()).doesNotContain("424242", job, "\"name\":\"private\"");
                    }
                    assertThat(reply.status()).isNotIn(401, 403, 500);
                    assertThat(call(OWNER, "GET", "/v1/tensors/private", "").text())
                            .contains("[[424242.0]]");
                    assertThat(call(OWNER, "POST", "/v1/programs/private", "").text())
                            .contains("424242");
                    assertThat(call(OWNER, "GET", "/v1/jobs/" + job, "").text()).contains("succeeded");
                }));
    }

    @Test
    void aJobReadsAndStoresOnlyItsOwnTenantsTensors() {
        call(OWNER, "PUT", "/v1/tensors/same", "[1]").expect(201);
        assertThat(call(OWNER, "POST", "/v1/ops/abs?x=same", "").result()).isEqualTo("float64 [1.0]");

        call(OTHER, "POST", "/v1/ops/abs?x=same", "").problem(422, "unknown_name");
        call(OTHER, "POST", "/v1/ops/abs?x=same", "", LATER).problem(422, "unknown_name");
        call(OTHER, "POST", "/v1/ops/abs?store=same", "[2]").expect(200);

        assertThat(call(OTHER, "POST", "/v1/ops/abs?x=same", "").result()).isEqualTo("float64 [2.0]");
        assertThat(call(OWNER, "POST", "/v1/ops/abs?x=same", "").result()).isEqualTo("float64 [1.0]");
    }

    @Test
    void aProgramIsNeitherAStepNorAModelForAnotherTenant() {
        call(OWNER, "POST", "/v2/models/private/infer", "{}").expect(200);

        call(OTHER, "POST", "/v2/models/private/infer", "{}").inferenceProblem(404, "not_found");
        call(OTHER, "GET", "/v2/models/private", "").inferenceProblem(404, "not_found");
        call(OTHER, "POST", "/v1/jobs", "{'steps': [{'id': 'e', 'program': 'private'}]}")
                .problem(422, "unknown_name");
    }

    @Test
    void aTenantSeesTheTimingsOfItsOwnJobsAndTheMonitorThoseOfAll() {
        call(OWNER, "POST", "/v1/ops/tanh", "[1]").expect(200);
        call(OTHER, "POST", "/v1/ops/cos", "[1]").expect(200);

        assertThat(call(OWNER, "GET", "/actuator/timings", "").text())
                .contains("\"tanh\"")
                .doesNotContain("\"cos\"");
        assertThat(call(OTHER, "GET", "/actuator/timings", "").text())
                .contains("\"cos\"")
                .doesNotContain("\"tanh\"");
        assertThat(call(MONITOR, "GET", "/actuator/timings", "").text()).contains("\"cos\"", "\"tanh\"");
    }

    @Test
    void anInferenceStoresForItsOwnTenant() {
        call(OTHER, "POST", "/v2/models/eye/infer", "{'parameters': {'n': 1, 'store': 'inferred'}}")
                .expect(200);

        call(OTHER, "GET", "/v1/tensors/inferred", "").expect(200);
        call(OWNER, "GET", "/v1/tensors/inferred", "").expect(404);
    }

    @Test
    void anIdempotencyKeyBelongsToItsTenant() {
        String[] headers = {"Prefer", "respond-async", "Idempotency-Key", "once"};
        String first =
                call(OWNER, "POST", "/v1/ops/abs", "[1]", headers).expect(202).header("Warpline-Job");

        assertThat(call(OTHER, "POST", "/v1/ops/abs", "[1]", headers)
                        .expect(202)
                        .header("Warpline-Job"))
                .isNotEqualTo(first);
        assertThat(call(OWNER, "POST", "/v1/ops/abs", "[1]", headers).header("Warpline-Job"))
                .isEqualTo(first);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "/webjars/../v1/tensors",
                "/actuator/health/%2e%2e/prometheus",
                "/docs;/../v1/tensors",
                "//v1/tensors",
                "/actuator/health/..%2fprometheus"
            })
    void anOpenPathLeadsToNoOther(String path) throws IOException {
        try (var connection = new Connection(service)) {
            connection
                    .write("GET %s HTTP/1.1\nHost: localhost\n\n".formatted(path))
                    .read()
                    .problem(400, "malformed_parameter");
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "Expect: 100-continue\n"})
    void aCallerWithNoKeyIsRefusedBeforeItUploads(String expect) throws IOException {
        try (var connection = new Connection(service)) {
            connection
                    .write("PUT /v1/tensors/big HTTP/1.1\nHost: gpu.example\nContent-Length: 1000000000\n" + expect
                            + "\n")
                    .read()
                    .problem(401, "unauthorized");
        }
    }

    @Test
    void aKeyDoesNotLetAnotherSitesPageIn() {
        call(OWNER, "POST", "/v1/ops/abs", "[1]", "Origin", "https://other.example")
                .problem(403, "forbidden");
    }

    @Test
    void theSchemeMayBeInAnyCaseAndNoSessionIsMade() {
        Reply reply = service.client().post("/v1/ops/abs", "[1e+3]", AUTHORIZATION, "bearer  " + OWNER);

        assertThat(reply.result()).isEqualTo("float64 [1000.0]");
        assertThat(reply.header("Set-Cookie")).isNull();
        assertThat(service.client().get("/v1/ops").header("Set-Cookie")).isNull();
    }

    private static Reply putBytes(String key, String method, String path, int bytes, String... more) {
        Stream<String> raw = Stream.of("Warpline-Dtype", "uint8", "Warpline-Shape", "" + bytes);
        return call(
                key,
                method,
                path,
                new byte[bytes],
                Stream.concat(raw, Stream.of(more)).toArray(String[]::new));
    }

    @Test
    void everyWriteIsHeldToTheQuotaAndDeletingMakesRoom() {
        String filler = key("filler");
        putBytes(filler, "PUT", "/v1/tensors/a", 700_000).expect(201);

        putBytes(filler, "PUT", "/v1/tensors/b", 700_000).problem(507, "quota_full", "1048576");
        putBytes(filler, "PUT", "/v1/tensors/b?durable=false", 700_000).problem(507, "quota_full");
        putBytes(filler, "POST", "/v1/tensors/a/rows", 700_000).problem(507, "quota_full");
        putBytes(filler, "POST", "/v1/ops/abs", 700_000, LATER).problem(507, "quota_full");
        call(filler, "POST", "/v1/ops/abs?x=a&store=b", "").problem(507, "quota_full");
        call(filler, "POST", "/v2/models/abs/infer", "{'parameters': {'x': 'a', 'store': 'b'}}")
                .inferenceProblem(507, "quota_full");
        putBytes(OTHER, "PUT", "/v1/tensors/b", 700_000).expect(201);

        putBytes(filler, "PUT", "/v1/tensors/a", 900_000).expect(200);
        putBytes(filler, "PUT", "/v1/tensors/a", 1_100_000).problem(507, "quota_full");
        assertThat(call(filler, "GET", "/v1/tensors/a/info", "").text()).contains("\"bytes\":900000");
        call(filler, "DELETE", "/v1/tensors/a", "").expect(204);
        putBytes(filler, "PUT", "/v1/tensors/b", 1_000_000).expect(201);
    }

    @Test
    void writesThatComeTogetherAreCountedTogether() {
        var puts = IntStream.range(0, 8)
                .mapToObj(i -> CompletableFuture.supplyAsync(
                        () -> putBytes(key("crowd"), "PUT", "/v1/tensors/t" + i, 400_000)
                                .status(),
                        Thread::startVirtualThread))
                .toList();

        assertThat(puts.stream().map(CompletableFuture::join).sorted())
                .containsExactly(201, 201, 507, 507, 507, 507, 507, 507);
    }

    @Test
    void aBackgroundJobWhoseOutputsPassTheQuotaFails() {
        String id = call(key("later"), "POST", "/v1/ops/eye?n=1000", "", LATER)
                .expect(202)
                .header("Warpline-Job");

        assertThat(call(key("later"), "GET", "/v1/jobs/" + id + "?wait=60", "")
                        .json()
                        .at("/error/code")
                        .asString())
                .isEqualTo("quota_full");
    }

    @Test
    void aTensorPastTheQuotaIsRefusedAtItsHeader() throws IOException {
        try (var connection = new Connection(service)) {
            connection
                    .write("PUT /v1/tensors/big HTTP/1.1\nHost: localhost\nAuthorization: Bearer " + OWNER
                            + "\nWarpline-Dtype: uint8\nWarpline-Shape: 5000000\nContent-Length: 5000000\n\n")
                    .write(new byte[64])
                    .read()
                    .problem(507, "quota_full");
        }
    }
}
