package io.warpline.backend.cuda.usercode;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.warpline.primitive.user.CompiledKernel;
import io.warpline.primitive.user.KernelSignature;
import io.warpline.problem.Code;
import io.warpline.problem.Problem;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.List;
import org.junit.jupiter.api.Test;

class ProtocolTest {
    private static Protocol.Outcome read(byte[] reply) throws IOException {
        return Protocol.readOutcome(new DataInputStream(new ByteArrayInputStream(reply)), "sm_90");
    }

    private static Protocol.Outcome sent(Protocol.Outcome outcome) throws IOException {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        Protocol.write(new DataOutputStream(bytes), outcome);
        return read(bytes.toByteArray());
    }

    private static Protocol.Compiled kernel(String name, int imageBytes) {
        KernelSignature signature = new KernelSignature(name, List.of());
        return new Protocol.Compiled(
                new CompiledKernel(signature, "sm_90", "k", new byte[imageBytes], "", "", 1, 0, 0));
    }

    @Test
    void aSizeIsCheckedBeforeAnythingIsAllocated() {
        for (int size : List.of(Integer.MAX_VALUE, -1)) {
            byte[] reply = ByteBuffer.allocate(5).put((byte) 1).putInt(size).array();
            assertThatThrownBy(() -> read(reply))
                    .isInstanceOf(IOException.class)
                    .hasMessageContaining("the most is");
        }
        assertThatThrownBy(() -> sent(kernel("k", Protocol.MAX_OUTPUT_BYTES + 1)))
                .isInstanceOf(IOException.class);
    }

    @Test
    void aCompilerCannotChooseAnyErrorOrBreakALine() throws IOException {
        Problem lost = new Problem(Code.DEVICE_LOST, "lost", null, "source");
        assertThatThrownBy(() -> sent(new Protocol.Refused(lost))).isInstanceOf(IOException.class);
        assertThat(((Protocol.Compiled) sent(kernel("a\nb", 1))).kernel().signature())
                .hasToString("a?b()");
    }
}
