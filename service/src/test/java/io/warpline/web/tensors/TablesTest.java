package io.warpline.web.tensors;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.warpline.web.Client;
import io.warpline.web.Client.Part;
import io.warpline.web.Reply;
import io.warpline.web.Service;
import org.junit.jupiter.api.Test;

/** Tables, wherever a file is taken, and the names of a stored one's columns. */
class TablesTest {
    private static final String TRADES = "city,price,volume\nOslo,1.5,10\nLima,2.5,20\n";

    private final Client client = Service.shared().client();

    private Reply send(String method, String path, String table, String... headers) {
        return client.send(method, path, table.getBytes(UTF_8), headers);
    }

    private String columns(String name) {
        return String.valueOf(
                client.get("/v1/tensors/" + name + "/info").expect(200).json().get("columns"));
    }

    @Test
    void aStoredTableKeepsItsNamesUntilItIsReplaced() {
        String tensor = "/v1/tensors/trades";
        send("PUT", tensor, TRADES).problem(422, "invalid_dtype", "\"city\"", "line 2", "columns=price,volume");
        assertThat(send("PUT", tensor + "?columns=price,volume", TRADES)
                        .expect(201)
                        .json()
                        .get("columns"))
                .hasToString("[\"price\",\"volume\"]");

        send("POST", tensor + "/rows", "volume,price\n30,3.5\n")
                .problem(422, "shape_mismatch", "\"price\"", "columns=");
        send("POST", tensor + "/rows?columns=price,volume", "volume,price\n30,3.5\n")
                .expect(200);
        client.post(tensor + "/rows", "[[4.5, 40]]").expect(200);
        send("PATCH", tensor + "/rows?indices=[0]", "cost,volume\n0,0\n").problem(422, "shape_mismatch", "\"cost\"");
        send("PATCH", tensor + "/rows?indices=[0]", "price;volume\n0,5;5\n").expect(200);

        assertThat(columns("trades")).isEqualTo("[\"price\",\"volume\"]");
        assertThat(client.get(tensor, "Accept", "text/csv").text())
                .isEqualTo("\"price\",\"volume\"\n0.5,5.0\n2.5,20.0\n3.5,30.0\n4.5,40.0\n");
        assertThat(client.get(tensor + "?format=csv&rows=-1:").text()).isEqualTo("\"price\",\"volume\"\n4.5,40.0\n");

        send("PUT", tensor, "[[1, 2]]").expect(200);
        assertThat(columns("trades")).isEqualTo("null");
        send("DELETE", tensor, "").expect(204);
    }

    @Test
    void aRetryMustHaveTheSameNames() {
        String[] key = {"Idempotency-Key", "put-a-table"};
        Reply first = send("PUT", "/v1/tensors/retried", "a,b\n1,2\n", key).expect(201);
        assertThat(send("PUT", "/v1/tensors/retried", "a,b\n1,2\n", key).text()).isEqualTo(first.text());
        send("PUT", "/v1/tensors/retried", "b,a\n1,2\n", key).problem(422, "idempotency_key_reused");
        send("DELETE", "/v1/tensors/retried", "").expect(204);
    }

    @Test
    void eachPartHasItsOwnOptions() {
        Part a = new Part("a", TRADES);
        Part b = new Part("b", TRADES);
        assertThat(client.postParts("/v1/ops/multiply?columns=price", a, b, new Part("b.columns", "volume"))
                        .result())
                .isEqualTo("float64 [[15.0],[50.0]]");
        assertThat(client.postParts("/v1/ops/multiply?a.columns=price", a, b)
                        .problem(422, "invalid_dtype", "b.columns=")
                        .get("field"))
                .hasToString("\"b\"");
        client.postParts("/v1/ops/multiply?columns=price&c.columns=x", a, b)
                .problem(422, "invalid_argument", "c.columns");

        Part job = new Part("job", "{'steps': [{'id': 'y', 'op': 'sum', 'x': 'a'}]}");
        assertThat(client.postParts("/v1/jobs", job, a, new Part("a.columns", "volume"))
                        .output("y"))
                .isEqualTo("float64 30.0");

        client.postParts("/v1/tensors?prefix=parts.&columns=price&b.columns=volume", a, b)
                .expect(200);
        assertThat(columns("parts.a") + columns("parts.b")).isEqualTo("[\"price\"][\"volume\"]");
        send("DELETE", "/v1/tensors/parts.a", "").expect(204);
        send("DELETE", "/v1/tensors/parts.b", "").expect(204);
    }

    @Test
    void aTableIsAProgramsParameterOrItsConstant() {
        String program = "/v1/programs/priced";
        Part job = new Part("job", """
                {'parameters': {'x': {'dtype': 'float32', 'shape': ['rows', 2]}},
                 'steps': [{'id': 'y', 'op': 'matmul', 'a': 'x', 'b': 'w'}]}""");
        client.sendParts("PUT", program, job, new Part("w", "weight\n2\n1\n")).expect(201);

        String expected = "float32 [[13.0],[25.0]]";
        assertThat(send("POST", program + "?columns=price,volume", TRADES).output("y"))
                .isEqualTo(expected);
        assertThat(client.postParts(program, new Part("x", TRADES), new Part("x.columns", "price,volume"))
                        .output("y"))
                .isEqualTo(expected);
        assertThat(send("POST", program + "?columns=price,volume&format=csv", TRADES)
                        .text())
                .isEqualTo("13.0\n25.0\n");
        send("POST", program + "?columns=price", TRADES).problem(422, "shape_mismatch", "x");
        send("DELETE", program, "").expect(204);
    }

    @Test
    void aBackgroundJobReadsATableAsAWaitingCallDoes() {
        String call = "/v1/ops/negative?defaultDtype=float32";
        String table = "a;b\n0,1;\n7;3\n";
        String job =
                send("POST", call, table, "Prefer", "respond-async").expect(202).header("Location");
        client.get(job + "?wait=60").expect(200);
        assertThat(client.get(job + "/outputs?format=csv").text())
                .isEqualTo(send("POST", call + "&format=csv", table).text())
                .isEqualTo("-0.1,NaN\n-7.0,-3.0\n");
    }

    @Test
    void validJsonStaysJsonAndTakesNoOptionsOfTables() {
        assertThat(send("POST", "/v1/ops/abs", "-5\n").result()).isEqualTo("float64 5.0");
        assertThat(send("POST", "/v1/ops/abs", "-5\n", "Content-Type", "text/csv")
                        .result())
                .isEqualTo("float64 [[5.0]]");
        send("POST", "/v1/ops/abs?columns=0", "[[1, 2]]").problem(422, "invalid_argument", "columns");
    }

    @Test
    void aTableThatCurlPutOnOneLineIsRefused() {
        String[] curl = {"Content-Type", "application/x-www-form-urlencoded"};
        send("POST", "/v1/ops/sum", "1,23,4", curl).problem(400, "malformed_body", "--data-binary");
        assertThat(send("POST", "/v1/ops/sum", "1,2\n3,4", curl).result()).isEqualTo("float64 10.0");
    }

    @Test
    void oneNumberStaysAScalarWhateverItsFileIsCalled() {
        assertThat(absOfFile("-2.5\n")).isEqualTo("float64 2.5");
        assertThat(absOfFile("-2.5,1\n")).isEqualTo("float64 [[2.5,1.0]]");
    }

    private String absOfFile(String text) {
        String body = "--b\r\nContent-Disposition: form-data; name=x; filename=x.csv\r\n\r\n" + text + "\r\n--b--\r\n";
        return send("POST", "/v1/ops/abs", body, "Content-Type", "multipart/form-data; boundary=b")
                .result();
    }

    @Test
    void whatCsvCannotCarryIsRefused() {
        client.post("/v1/ops/abs?format=csv", "[[[1]]]").problem(406, "not_acceptable", "2 axes");
        client.post("/v1/ops/topk?k=1&format=csv", "[1]").problem(406, "not_acceptable", "one tensor");
        client.post("/v1/ops/abs?format=parquet", "[1]").problem(406, "not_acceptable", "not written");
    }

    @Test
    void aClientLearnsTheColumnsBeforeItPicks() {
        assertThat(send("POST", "/v1/tables/info", "id,day\n1,Mon\n2,\"Tu")
                        .expect(200)
                        .text()
                        .replace('"', '\''))
                .isEqualTo("{'format':'csv','columns':[{'name':'id','holds':'numbers','numeric':true},"
                        + "{'name':'day','holds':'text','numeric':false}]}");
        send("POST", "/v1/tables/info", "[1]").problem(422, "invalid_argument", "no table");
    }
}
