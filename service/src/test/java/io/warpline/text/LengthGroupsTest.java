package io.warpline.text;

import static org.assertj.core.api.Assertions.assertThat;

import io.warpline.text.LengthGroups.Group;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

class LengthGroupsTest {
    @Test
    void textsOfUnlikeLengthsGetLittlePadding() {
        int[] lengths = new Random(1)
                .doubles(500, 2, 6)
                .mapToInt(it -> (int) Math.exp(it))
                .toArray();

        List<Group> groups = LengthGroups.of(lengths, 512);

        assertThat(groups.stream()
                        .flatMapToLong(group -> Arrays.stream(group.rows()))
                        .sorted()
                        .toArray())
                .isEqualTo(LongStream.range(0, lengths.length).toArray());
        assertThat(groups)
                .allSatisfy(group -> assertThat(Arrays.stream(group.rows()))
                        .allMatch(row -> lengths[row.intValue()] <= group.width()));
        long padded = groups.stream()
                .mapToLong(group -> (long) group.rows().length * group.width())
                .sum();
        assertThat((double) padded / Arrays.stream(lengths).sum()).isLessThan(1.25);
    }

    @Test
    void aFewShortTextsGoInOnePass() {
        assertThat(LengthGroups.of(new int[] {5, 30, 11, 17}, 512))
                .extracting(Group::width)
                .containsExactly(32);
    }
}
