package io.warpline.format.table.parquet;

import io.warpline.format.io.SegmentStream;
import shaded.parquet.org.apache.thrift.TBase;
import shaded.parquet.org.apache.thrift.TConfiguration;
import shaded.parquet.org.apache.thrift.TException;
import shaded.parquet.org.apache.thrift.protocol.TCompactProtocol;
import shaded.parquet.org.apache.thrift.transport.TIOStreamTransport;

/** Parses Parquet's Thrift structures, with bounds on what a string or a list may claim before it is allocated. */
final class Thrift {
    private Thrift() {}

    /** @param limit the most bytes in a string, and the most items in a list */
    static <T extends TBase<?, ?>> T read(T structure, SegmentStream in, int limit) {
        try {
            TConfiguration anySize =
                    TConfiguration.custom().setMaxMessageSize(Integer.MAX_VALUE).build();
            structure.read(new TCompactProtocol(new TIOStreamTransport(anySize, in), limit, limit));
            return structure;
        } catch (TException e) {
            throw new IllegalArgumentException(e);
        }
    }
}
