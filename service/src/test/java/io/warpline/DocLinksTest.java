package io.warpline;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** Checks that the Markdown pages' links, and the pages that the source names, lead somewhere. */
class DocLinksTest {
    private static final Path ROOT = Path.of("..").toAbsolutePath().normalize();
    private static final List<String> SOURCE_FOLDERS = List.of(
            ".ci",
            "bench",
            "bin",
            "checks",
            "clients",
            "conformance",
            "deploy",
            "harness",
            "docs",
            "examples",
            "kernels",
            "openapi",
            "service/src");
    private static final Set<String> GENERATED_FOLDERS = Set.of("node_modules", "target", "build", "__pycache__");

    private static final Pattern CODE_BLOCK = Pattern.compile("(?ms)^```.*?^```");
    private static final Pattern CODE_SPAN = Pattern.compile("`[^`\\n]*`");
    private static final Pattern HEADING = Pattern.compile("(?m)^#+ (.*)");
    private static final Pattern RELATIVE_LINK = Pattern.compile("]\\((?!https?:)([^)]*)\\)");
    private static final Pattern DOCS_PATH = Pattern.compile("\\b(docs/[\\w/-]+\\.(?:md|json|png)(?:#[\\w-]+)?)");
    private static final Pattern BENCH_BLOCK = Pattern.compile("(?m)^<!-- bench:(\\S+) -->");

    private static final List<Path> FILES = new ArrayList<>();

    @BeforeAll
    static void findTheFiles() throws IOException {
        assumeTrue(Files.exists(ROOT.resolve("pom.xml")), "the source tree is not here");
        children(ROOT).stream().filter(Files::isRegularFile).forEach(FILES::add);
        for (String folder : SOURCE_FOLDERS) {
            addFilesUnder(ROOT.resolve(folder));
        }
    }

    @Test
    void everyRelativeLinkAndAnchorExists() throws IOException {
        List<String> broken = new ArrayList<>();
        for (Path page : pages()) {
            for (String link :
                    matches(RELATIVE_LINK, CODE_SPAN.matcher(prose(page)).replaceAll(""))) {
                if (!exists(page.getParent(), link.startsWith("#") ? page.getFileName() + link : link)) {
                    broken.add(ROOT.relativize(page) + ": " + link);
                }
            }
        }
        assertThat(broken).isEmpty();
    }

    @Test
    void everyPageThatTheSourceNamesExists() throws IOException {
        List<String> broken = new ArrayList<>();
        for (Path file : FILES) {
            // Some files are binary, and any bytes are valid in this encoding.
            for (String path : matches(DOCS_PATH, Files.readString(file, StandardCharsets.ISO_8859_1))) {
                if (!exists(ROOT, path)) {
                    broken.add(ROOT.relativize(file) + ": " + path);
                }
            }
        }
        assertThat(broken).isEmpty();
    }

    @Test
    void noBenchmarkHasTwoBlocks() throws IOException {
        List<String> names = new ArrayList<>();
        for (Path page : pages()) {
            names.addAll(matches(BENCH_BLOCK, prose(page)));
        }
        assertThat(names).isNotEmpty().doesNotHaveDuplicates();
    }

    private static boolean exists(Path folder, String link) throws IOException {
        String[] pathAndAnchor = link.split("#", 2);
        Path target = folder.resolve(pathAndAnchor[0]);
        if (link.isEmpty() || !Files.exists(target)) {
            return false;
        }
        return pathAndAnchor.length == 1
                || matches(HEADING, prose(target)).stream()
                        .map(DocLinksTest::anchor)
                        .anyMatch(pathAndAnchor[1]::equals);
    }

    /** The anchor that GitHub gives a heading. */
    private static String anchor(String heading) {
        return heading.toLowerCase(Locale.ROOT).replaceAll("[^\\w -]", "").replace(' ', '-');
    }

    private static String prose(Path page) throws IOException {
        return CODE_BLOCK.matcher(Files.readString(page)).replaceAll("");
    }

    private static List<String> matches(Pattern pattern, String text) {
        return pattern.matcher(text).results().map(match -> match.group(1)).toList();
    }

    private static List<Path> pages() {
        return FILES.stream().filter(file -> file.toString().endsWith(".md")).toList();
    }

    private static void addFilesUnder(Path folder) throws IOException {
        for (Path path : children(folder)) {
            String name = path.getFileName().toString();
            if (Files.isRegularFile(path)) {
                FILES.add(path);
            } else if (Files.isDirectory(path) && !name.startsWith(".") && !GENERATED_FOLDERS.contains(name)) {
                addFilesUnder(path);
            }
        }
    }

    private static List<Path> children(Path folder) throws IOException {
        try (Stream<Path> paths = Files.list(folder)) {
            return paths.toList();
        }
    }
}
