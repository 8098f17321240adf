package io.warpline;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.classes;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;
import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class ArchitectureTest {
    /** Each may use only those before it. Only the root package, which wires them together, may use them all. */
    private static final List<String> PACKAGES = List.of(
            "problem",
            "tensor",
            "format",
            "primitive",
            "backend",
            "op",
            "plan",
            "onnx",
            "text",
            "memory",
            "executor",
            "store",
            "usage",
            "job",
            "lab",
            "monitor",
            "web",
            "oip",
            "warmup");

    /** A package with more classes than this needs sub-packages. Nested classes and package-info do not count. */
    private static final int MAX_CLASSES = 26;

    private static final JavaClasses SOURCE = new ClassFileImporter()
            .withImportOption(new ImportOption.DoNotIncludeTests())
            .importPackages("io.warpline");

    @Test
    void everyPackageHasItsPlaceInTheOrder() {
        classes()
                .that()
                .resideOutsideOfPackage("io.warpline")
                .should()
                .resideInAnyPackage(patterns(PACKAGES))
                .check(SOURCE);
    }

    @Test
    void aPackageUsesOnlyThoseBeforeIt() {
        for (int index = 0; index < PACKAGES.size(); index++) {
            String[] later = patterns(PACKAGES.subList(index + 1, PACKAGES.size()));
            noClasses()
                    .that()
                    .resideInAnyPackage(patterns(List.of(PACKAGES.get(index))))
                    .should()
                    .dependOnClassesThat()
                    .resideInAnyPackage(Stream.concat(Stream.of("io.warpline"), Stream.of(later))
                            .toArray(String[]::new))
                    .allowEmptyShould(true)
                    .check(SOURCE);
        }
    }

    @Test
    void siblingPackagesFormNoCycle() {
        SOURCE.stream()
                .map(JavaClass::getPackageName)
                .distinct()
                .forEach(parent -> slices().matching(parent + ".(*)..")
                        .should()
                        .beFreeOfCycles()
                        .allowEmptyShould(true)
                        .check(SOURCE));
    }

    @Test
    void noPackageOutgrowsAScreen() {
        Map<String, Long> sizes = SOURCE.stream()
                .filter(type -> type.isTopLevelClass() && !type.getSimpleName().equals("package-info"))
                .collect(groupingBy(JavaClass::getPackageName, counting()));
        assertThat(sizes).allSatisfy((name, size) -> assertThat(size).as(name).isLessThanOrEqualTo(MAX_CLASSES));
    }

    @Test
    void packagesBeforeTheStoreKnowNoFramework() {
        noClasses()
                .that()
                .resideInAnyPackage(patterns(PACKAGES.subList(0, PACKAGES.indexOf("store"))))
                .should()
                .dependOnClassesThat()
                .resideInAnyPackage("org.springframework..", "jakarta..", "io.micrometer..")
                .check(SOURCE);
    }

    @Test
    void nativeBindingsStayInTheBackEnds() {
        noClasses()
                .that()
                .resideOutsideOfPackage("io.warpline.backend..")
                .should()
                .dependOnClassesThat()
                .haveNameMatching("jcuda\\..*|java\\.lang\\.foreign\\.(Linker|SymbolLookup)")
                .check(SOURCE);
    }

    @Test
    void theCudaBindingsKnowNoKernel() {
        noClasses()
                .that()
                .resideInAPackage("io.warpline.backend.cuda.driver..")
                .should()
                .dependOnClassesThat()
                .resideInAnyPackage("io.warpline.backend.cuda.launch..", "io.warpline.backend.cuda.kernel..")
                .allowEmptyShould(true)
                .check(SOURCE);
    }

    @Test
    void backEndsDoNotUseEachOther() {
        slices().matching("io.warpline.backend.(*)..")
                .should()
                .notDependOnEachOther()
                .check(SOURCE);
    }

    private static String[] patterns(List<String> packages) {
        return packages.stream().map(name -> "io.warpline." + name + "..").toArray(String[]::new);
    }
}
