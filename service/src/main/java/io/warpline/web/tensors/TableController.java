package io.warpline.web.tensors;

import io.warpline.format.Payload;
import io.warpline.format.TableFile;
import io.warpline.format.table.Column;
import io.warpline.format.table.TableOptions;
import io.warpline.plan.Fields;
import io.warpline.problem.Code;
import io.warpline.problem.Problem;
import io.warpline.web.http.NamedValues;
import io.warpline.web.http.Replies;
import io.warpline.web.http.RequestDecoder;
import io.warpline.web.http.TableParts;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.util.List;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RestController;

/** Lists the columns of a table in a file, so that a client can pick among them before it stores or uses it. */
@RestController
class TableController {
    private final RequestDecoder.Factory decoders;

    TableController(RequestDecoder.Factory decoders) {
        this.decoders = decoders;
    }

    @PostMapping("/v1/tables/info")
    void info(HttpServletRequest request, HttpServletResponse response) throws IOException {
        try (RequestDecoder decoder = decoders.open(request)) {
            NamedValues query = decoder.query();
            TableOptions options = TableParts.takeOptions(query);
            new Fields(query.rest()).requireNoOthers();
            Payload body = decoder.bodyWithTableFiles();
            if (!(body instanceof Payload.Single(TableFile table))) {
                throw new Problem(
                        Code.INVALID_ARGUMENT,
                        "the body is no table; send a CSV, TSV, Parquet or Arrow file as the body.");
            }
            List<Column> columns = table.columns(options);
            Replies.json(response, json -> {
                json.writeStringProperty("format", table.format().toString());
                json.writeArrayPropertyStart("columns");
                for (Column column : columns) {
                    json.writeStartObject();
                    json.writeStringProperty("name", column.name());
                    json.writeStringProperty("holds", column.holds());
                    json.writeBooleanProperty("numeric", column.numeric());
                    json.writeEndObject();
                }
                json.writeEndArray();
            });
        }
    }
}
