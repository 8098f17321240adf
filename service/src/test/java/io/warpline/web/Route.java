package io.warpline.web;

import java.util.List;
import java.util.stream.Stream;
import org.springframework.beans.factory.ListableBeanFactory;
import org.springframework.web.servlet.HandlerMapping;
import org.springframework.web.servlet.function.support.RouterFunctionMapping;
import org.springframework.web.servlet.handler.AbstractUrlHandlerMapping;
import org.springframework.web.servlet.mvc.method.RequestMappingInfo;
import org.springframework.web.servlet.mvc.method.RequestMappingInfoHandlerMapping;

/** A method and a path pattern that the service answers. */
public record Route(String method, String pattern) {
    /** From Spring's own tables, so that no route can be left out of a test by being new. */
    public static List<Route> allOf(ListableBeanFactory beans) {
        return beans.getBeansOfType(HandlerMapping.class).values().stream()
                .flatMap(Route::of)
                .distinct()
                .toList();
    }

    private static Stream<Route> of(HandlerMapping mapping) {
        return switch (mapping) {
            case RequestMappingInfoHandlerMapping methods ->
                methods.getHandlerMethods().keySet().stream().flatMap(Route::of);
            case AbstractUrlHandlerMapping files ->
                files.getHandlerMap().keySet().stream().map(pattern -> new Route("GET", pattern));
            case RouterFunctionMapping functions when functions.getRouterFunction() == null -> Stream.empty();
            default -> throw new AssertionError("Route cannot list the routes of " + mapping.getClass());
        };
    }

    private static Stream<Route> of(RequestMappingInfo info) {
        List<String> methods = info.getMethodsCondition().isEmpty()
                ? List.of("GET", "POST", "PUT", "PATCH", "DELETE")
                : info.getMethodsCondition().getMethods().stream()
                        .map(Enum::name)
                        .toList();
        return info.getPatternValues().stream()
                .flatMap(pattern -> methods.stream().map(it -> new Route(it, pattern)));
    }

    public boolean isUnder(String prefix) {
        return pattern.startsWith(prefix);
    }

    /** The path, with {@code subject} for its first variable, a model's one version, and {@code result} for any other. */
    public String path(String subject) {
        return pattern.replace("{version}", "1")
                .replaceFirst("\\{[^}]+}|\\*\\*", subject)
                .replaceAll("\\{[^}]+}", "result");
    }
}
