package io.warpline.backend.cuda.usercode;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.util.List;
import java.util.Objects;
import java.util.SortedMap;
import java.util.TreeMap;

/** Stand-ins for the headers that tutorials include. NVRTC has their functions built in, and cannot read the real ones. */
final class StandardHeaders {
    /** The header that comes before every source. */
    static final String PRELUDE = "prelude.h";

    private static final String FOLDER = "launch-headers/";
    private static final List<String> FILES = List.of(
            PRELUDE,
            "cmath",
            "float.h",
            "limits.h",
            "math.h",
            "stddef.h",
            "stdint.h",
            "stdio.h",
            "stdlib.h",
            "string.h");
    private static final List<String> EMPTY =
            List.of("assert.h", "stdbool.h", "device_launch_parameters.h", "device_functions.h");
    private static final List<String> WITH_CPP_NAME =
            List.of("assert", "float", "limits", "stddef", "stdint", "stdio", "stdlib", "string");

    /** These declare the host's API, of which a kernel needs only the C headers that come with it. */
    private static final List<String> HOST_API = List.of("cuda.h", "cuda_runtime.h", "cuda_runtime_api.h");

    private StandardHeaders() {}

    /** The files of the class path that {@link #read} needs. */
    static List<String> resources() {
        return FILES.stream().map(FOLDER::concat).toList();
    }

    /** The text of each header, by the name that includes it. */
    static SortedMap<String, String> read() throws IOException {
        SortedMap<String, String> headers = new TreeMap<>();
        for (String name : FILES) {
            try (InputStream file = StandardHeaders.class.getResourceAsStream("/" + FOLDER + name)) {
                headers.put(name, new String(Objects.requireNonNull(file, name).readAllBytes(), UTF_8));
            }
        }
        for (String name : EMPTY) {
            headers.put(name, "");
        }
        for (String name : WITH_CPP_NAME) {
            headers.put("c" + name, "#include <" + name + ".h>\n");
        }
        for (String name : HOST_API) {
            headers.put(name, "#include <stdint.h>\n#include <stdlib.h>\n#include <cmath>\n");
        }
        return headers;
    }
}
