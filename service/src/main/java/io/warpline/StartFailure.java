package io.warpline;

import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.SpringBootExceptionReporter;
import org.springframework.boot.diagnostics.FailureAnalysis;
import org.springframework.boot.diagnostics.FailureAnalyzedException;
import org.springframework.boot.diagnostics.FailureAnalyzer;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.core.NestedExceptionUtils;
import org.springframework.core.Ordered;
import org.springframework.core.annotation.Order;
import org.springframework.core.env.Environment;
import org.springframework.core.io.support.SpringFactoriesLoader;
import org.springframework.core.io.support.SpringFactoriesLoader.ArgumentResolver;
import org.yaml.snakeyaml.error.MarkedYAMLException;

/**
 * Says in a few lines why the start failed, in place of Spring Boot's banner or stack trace. It asks Spring Boot's
 * analyzers for the cause. META-INF/spring.factories registers this.
 */
@Order(Ordered.HIGHEST_PRECEDENCE)
final class StartFailure implements SpringBootExceptionReporter {
    private final @Nullable ConfigurableApplicationContext context;

    StartFailure(@Nullable ConfigurableApplicationContext context) {
        this.context = context;
    }

    @Override
    public boolean reportException(Throwable failure) {
        FailureAnalysis analysis = analyze(failure);
        if (context != null) {
            LoggerFactory.getLogger(SpringApplication.class).debug("The start failed", failure);
        }
        String text = analysis.getDescription() + "\n" + Objects.requireNonNullElse(analysis.getAction(), "");
        System.err.println("warpline: " + text.strip().replaceAll("\n\\s*\n", "\n"));
        return true;
    }

    private FailureAnalysis analyze(Throwable failure) {
        return cause(failure, FailureAnalyzedException.class)
                .map(FailureAnalyzedException::analysis)
                .or(() -> cause(failure, MarkedYAMLException.class).map(StartFailure::malformedYaml))
                .or(() -> analyzers().stream()
                        .flatMap(analyzer -> Stream.ofNullable(analyzer.analyze(failure)))
                        .findFirst())
                .orElseGet(() -> unforeseen(failure));
    }

    private static <T extends Throwable> Optional<T> cause(Throwable failure, Class<T> type) {
        return Optional.ofNullable(ExceptionUtils.throwableOfType(failure, type));
    }

    /** The parser's own message quotes the faulty line, which may hold a key. */
    private static FailureAnalysis malformedYaml(MarkedYAMLException fault) {
        return new FailureAnalysis(
                "A YAML file of settings is malformed at line %d, column %d."
                        .formatted(
                                fault.getProblemMark().getLine() + 1,
                                fault.getProblemMark().getColumn() + 1),
                "Look for a tab, a wrong indent, an open quote or a repeated name.",
                fault);
    }

    /** Some analyzers need a context. Those that can't be made without one are passed over. */
    private List<FailureAnalyzer> analyzers() {
        ArgumentResolver arguments = context == null
                ? null
                : ArgumentResolver.of(BeanFactory.class, context.getBeanFactory())
                        .and(Environment.class, context.getEnvironment());
        return SpringFactoriesLoader.forDefaultResourceLocation()
                .load(FailureAnalyzer.class, arguments, (_, _, _) -> {});
    }

    /** The innermost cause says what happened, and the one around it often says to what. */
    private static FailureAnalysis unforeseen(Throwable failure) {
        Throwable root = NestedExceptionUtils.getMostSpecificCause(failure);
        List<Throwable> causes = ExceptionUtils.getThrowableList(failure);
        String around = causes.size() > 1 ? causes.get(causes.size() - 2).getMessage() : null;
        String description = around == null || around.contains(String.valueOf(root.getMessage()))
                ? root.toString()
                : around + "\n" + root;
        return new FailureAnalysis("The start failed: " + description, "Add --debug to see the stack trace.", failure);
    }
}
