package io.warpline.oip;

import io.warpline.format.Decoder;
import io.warpline.format.FramedBody;
import io.warpline.format.io.Limits;
import io.warpline.op.catalogue.Catalogue;
import io.warpline.plan.JobReader;
import io.warpline.plan.JobSpec;
import io.warpline.problem.Code;
import io.warpline.tensor.HostAllocator;
import io.warpline.web.http.NamedValues;
import java.io.ByteArrayInputStream;
import java.io.IOException;

/** The protocol's reader, for tests that have no server. */
public final class Inferences {
    private Inferences() {}

    public static JobSpec read(String model, byte[] body, long jsonLength, JobReader reader, HostAllocator memory)
            throws IOException {
        Decoder decoder = new Decoder(Limits.DEFAULT, memory);
        FramedBody frames = decoder.frames(new ByteArrayInputStream(body), body.length, jsonLength);
        return new InferenceReader(
                        new Model.OfOp(Catalogue.named(model, Code.NOT_FOUND)), new NamedValues(), decoder, frames)
                .read(reader, memory)
                .spec();
    }
}
