package io.warpline;

import static org.assertj.core.api.Assertions.assertThat;

import io.warpline.store.ClusterLocation;
import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Moves the folder that version 0.1.0 wrote into a cluster, with the command. */
class ImportIT {
    @TempDir
    Path data;

    @Test
    void aClusterHasAllThatTheFolderHad() throws IOException {
        ClusterLocation place = new ClusterLocation();
        FirstReleaseTest.unpack(data);

        assertThat(CopyCommand.run(new String[] {"import", data.toString()})).isOne();
        assertThat(CopyCommand.run(place.settings("import", data.toString()))).isZero();
        assertThat(CopyCommand.run(place.settings("import", data.toString()))).isOne();

        FirstReleaseTest.checkAService(place.settings("--warpline.data-dir=" + data.resolve("unused")));
    }

    @Test
    void aClusterBacksUpIntoAFolderThatHasAllThatItHad(@TempDir Path copy) throws IOException {
        ClusterLocation place = new ClusterLocation();
        FirstReleaseTest.unpack(data);
        CopyCommand.run(place.settings("import", data.toString()));

        assertThat(CopyCommand.run(place.settings("backup", copy.toString()))).isZero();

        FirstReleaseTest.checkAService("--warpline.data-dir=" + copy);
    }
}
