package io.warpline.format.table;

import static io.warpline.format.CodecFixture.MEMORY;
import static io.warpline.format.CodecFixture.decode;
import static io.warpline.format.CodecFixture.single;

import io.warpline.format.Decoder;
import io.warpline.format.TableFile;
import io.warpline.format.io.Limits;
import io.warpline.format.value.Value;
import io.warpline.tensor.BareValues;
import io.warpline.tensor.DType;
import io.warpline.tensor.HostTensor;
import java.io.ByteArrayInputStream;
import java.util.HashMap;
import java.util.Map;

/** Reads tables for the tests, with options written as in a query. */
final class TableFixture {
    private TableFixture() {}

    static TableValue read(byte[] file, String query) {
        return read(new Decoder(Limits.DEFAULT, MEMORY), file, query, Map.of());
    }

    static TableValue read(Decoder decoder, byte[] file, String query, Map<String, String> headers) {
        Map<String, Value> options = new HashMap<>();
        for (String option : query.split("&", -1)) {
            if (!option.isEmpty()) {
                options.put(option.split("=", 2)[0], decoder.text(option.split("=", 2)[1]));
            }
        }
        var table = (TableFile) single(decode(decoder, new ByteArrayInputStream(file), file.length, headers));
        return table.read(TableOptions.of("", options));
    }

    static HostTensor tensor(TableValue table, DType bareType) {
        return table.operand() instanceof BareValues bare
                ? bare.toTensor(bareType, MEMORY)
                : (HostTensor) table.operand();
    }
}
