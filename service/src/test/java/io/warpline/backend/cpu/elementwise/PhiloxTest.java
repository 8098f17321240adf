package io.warpline.backend.cpu.elementwise;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class PhiloxTest {
    /** The three for philox4x32 with 10 rounds in Random123's kat_vectors. */
    @Test
    void givesThePublishedAnswers() {
        assertThat(new Philox(0, 0).encrypt(0)).isEqualTo(new Philox(0xe169c58d_6627e8d5L, 0x9b00dbd8_bc57ac4cL));
        assertThat(new Philox(-1, -1).encrypt(-1)).isEqualTo(new Philox(0x41c83b0e_408f276dL, 0x6d5451fd_a20bc7c6L));
        assertThat(new Philox(0x85a308d3_243f6a88L, 0x03707344_13198a2eL).encrypt(0x299f31d0_a4093822L))
                .isEqualTo(new Philox(0x94fdcceb_d16cfe09L, 0x24126ea1_5001e420L));
    }
}
