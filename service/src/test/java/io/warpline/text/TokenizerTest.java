package io.warpline.text;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.warpline.onnx.file.Bytes;
import io.warpline.tensor.HostAllocator;
import io.warpline.web.Client;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;

class TokenizerTest {
    private static final HostAllocator MEMORY = Arena.ofAuto()::allocate;

    private static Tokenizer tokenizer(TokenizerPool pool, String json) {
        return new Tokenizer(pool, Bytes.of(MemorySegment.ofArray(Client.json(json))), 8, false);
    }

    @Test
    void aProcessThatOverrunsItsTimeIsEnded() {
        TokenizerPool pool = new TokenizerPool(1, Duration.ofMillis(100));
        Bytes file = Bytes.of(MemorySegment.ofArray(TextFiles.tokenizer()));

        assertThatThrownBy(() -> pool.run(process -> {
                    try {
                        process.load(1, file);
                        while (true) {
                            process.encode(1, "a", 8);
                        }
                    } catch (TokenizerProcess.Refusal refusal) {
                        throw new AssertionError(refusal);
                    }
                }))
                .isInstanceOf(IOException.class);
    }

    @Test
    void aFileMayBeginWithAByteOrderMark() {
        Tokenizer marked = tokenizer(TokenizerPool.SHARED, "\uFEFF" + TextFiles.TOKENIZER);

        assertThat(marked.encode(List.of("a b"), MEMORY)).containsExactly(new int[] {1, 3, 9, 2});
    }

    @Test
    void aTokenizerThatWasUnloadedIsLoadedAgain() {
        Tokenizer first = tokenizer(TokenizerPool.SHARED, TextFiles.TOKENIZER);
        first.check();
        for (int other = 0; other < 70; other++) {
            tokenizer(TokenizerPool.SHARED, TextFiles.TOKENIZER.replace("'a': 3", "'a': 4"))
                    .check();
        }

        assertThat(first.encode(List.of("a b"), MEMORY)).containsExactly(new int[] {1, 3, 9, 2});
    }
}
