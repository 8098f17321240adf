package io.warpline.backend.cuda.driver;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.warpline.backend.DeviceLostException;
import io.warpline.problem.Code;
import io.warpline.problem.Problem;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The parts of the bindings that need no driver. */
class DriverBindingsTest {
    @ParameterizedTest
    @ValueSource(ints = {214, 226, 700, 719, 721})
    void aStickyErrorLosesTheDeviceButDoesNotStopACleanUp(int status) {
        assertThatThrownBy(() -> Status.check(status, "cuStreamSynchronize"))
                .isInstanceOf(DeviceLostException.class)
                .hasMessageContainingAll("cuStreamSynchronize", "(" + status + ")");
        assertThatCode(() -> Status.checkRelease(status, "cuMemFreeAsync")).doesNotThrowAnyException();
    }

    @Test
    void otherErrorsCostOnlyTheJob() {
        assertThatThrownBy(() -> Status.check(701, "cuLaunchKernel")).isInstanceOf(IllegalStateException.class);
        assertThatThrownBy(() -> Status.check(2, "cuModuleLoadData"))
                .isInstanceOfSatisfying(
                        Problem.class, it -> assertThat(it.code()).isEqualTo(Code.MEMORY_FULL));
    }

    @Test
    void aMissingLibraryIsToldFromABrokenOne(@TempDir Path folder) throws IOException {
        Libraries libraries = new Libraries(List.of(folder.resolve("absent"), folder));
        List<String> names = List.of("libwarpline-test.so.1");
        assertThatThrownBy(() -> libraries.open(names)).hasMessage("libwarpline-test.so.1 was not found");
        Path file = Files.writeString(folder.resolve(names.getFirst()), "not a library");
        assertThatThrownBy(() -> libraries.open(names)).hasMessage(file + " could not be loaded");
    }

    @Test
    void aCuda12DriverIsNotGivenCuda13Libraries() {
        assertThat(Libraries.versionsOf("libnvrtc", 12)).containsExactly("libnvrtc.so.12");
        assertThat(Libraries.versionsOf("libnvrtc", 13)).containsExactly("libnvrtc.so.13", "libnvrtc.so.12");
    }

    @Test
    void aByValueParameterIsAlignedAfterAnyOther() {
        try (Arena arena = Arena.ofConfined()) {
            KernelArguments arguments = new KernelArguments(arena);
            arguments.reserve(4, 4);
            assertThat(arguments.reserve(128, 128).address() % 128).isZero();
        }
    }

    @Test
    void jcudaUnpacksIntoAFolderOfItsOwnThatIsThenRemoved() {
        String shared = System.getProperty("java.io.tmpdir");
        JCudaNatives.load(UnpackingBinding.class);
        assertThat(System.getProperty("java.io.tmpdir")).isEqualTo(shared);
        assertThat(UnpackingBinding.FOLDER).hasParentRaw(Path.of(shared)).doesNotExist();
    }

    private static final class UnpackingBinding {
        static final Path FOLDER = Path.of(System.getProperty("java.io.tmpdir"));
    }
}
