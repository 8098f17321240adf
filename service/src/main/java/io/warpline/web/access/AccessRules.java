package io.warpline.web.access;

import static org.springframework.security.authorization.AuthorityAuthorizationManager.hasAnyAuthority;
import static org.springframework.security.authorization.AuthorityAuthorizationManager.hasAuthority;
import static org.springframework.security.web.servlet.util.matcher.PathPatternRequestMatcher.pathPattern;

import io.warpline.monitor.Audience;
import io.warpline.monitor.TenantNames;
import io.warpline.web.access.Caller.Right;
import io.warpline.web.http.ProblemDocument;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.springframework.boot.actuate.endpoint.SanitizingFunction;
import org.springframework.boot.tomcat.autoconfigure.TomcatServerProperties;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.http.HttpMethod;
import org.springframework.security.authorization.SingleResultAuthorizationManager;
import org.springframework.security.config.observation.SecurityObservationSettings;
import org.springframework.security.core.context.SecurityContextHolder;
import org.springframework.security.web.DefaultSecurityFilterChain;
import org.springframework.security.web.SecurityFilterChain;
import org.springframework.security.web.access.ExceptionTranslationFilter;
import org.springframework.security.web.access.intercept.AuthorizationFilter;
import org.springframework.security.web.access.intercept.RequestMatcherDelegatingAuthorizationManager;
import org.springframework.security.web.firewall.HttpFirewall;
import org.springframework.security.web.firewall.RequestRejectedHandler;
import org.springframework.security.web.firewall.StrictHttpFirewall;
import org.springframework.security.web.savedrequest.NullRequestCache;
import org.springframework.security.web.util.matcher.AnyRequestMatcher;
import org.springframework.security.web.util.matcher.OrRequestMatcher;
import org.springframework.security.web.util.matcher.RequestMatcher;

/**
 * Spring Security's configuration: the filters, and the right that each route needs. A route that is not named here
 * needs a tenant's key.
 */
@Configuration(proxyBeanMethods = false)
class AccessRules {
    static final RequestMatcher HEALTH = reads("/actuator/health/**", "/v2/health/live", "/v2/health/ready");

    /** Files that are the same for everyone. A browser loads them with no key, and they then send one. */
    private static final RequestMatcher PAGES =
            reads("/", "/index.html", "/favicon.ico", "/console/**", "/docs", "/docs/", "/openapi.yaml", "/webjars/**");

    private static final RequestMatcher FIGURES =
            reads("/actuator", "/actuator/devices/**", "/actuator/info", "/actuator/kernels", "/actuator/timings");

    /** The routes that serve the operator as well as tenants. Their controllers decide what each of them sees. */
    private static final RequestMatcher OVERSEEN = new OrRequestMatcher(
            reads("/v1/usage", "/v1/jobs", "/v1/jobs/*"), pathPattern(HttpMethod.POST, "/v1/jobs/*/cancel"));

    private static final String[] ALL_RIGHTS =
            Stream.of(Right.values()).map(Right::name).toArray(String[]::new);

    /**
     * The filters are listed by hand, since each one adds latency to every small job. With no cookies there are no
     * sessions and no CSRF tokens, and no filter reads a parameter, which would consume the body.
     */
    @Bean
    SecurityFilterChain filters(ApiKeys keys, BindAddressCheck addressCheck, TomcatServerProperties tomcat) {
        var rules = RequestMatcherDelegatingAuthorizationManager.builder()
                .add(reads("/v1/caller"), hasAnyAuthority(ALL_RIGHTS))
                .add(OVERSEEN, hasAnyAuthority(Right.WORK.name(), Right.OVERSEE.name()))
                .add(pathPattern("/v1/**"), hasAuthority(Right.WORK.name()))
                .add(new OrRequestMatcher(HEALTH, PAGES), SingleResultAuthorizationManager.permitAll())
                .add(FIGURES, hasAuthority(Right.READ_FIGURES.name()))
                .add(reads("/actuator/**"), hasAuthority(Right.READ_ACTUATOR.name()))
                .add(pathPattern("/actuator/**"), hasAuthority(Right.WRITE_ACTUATOR.name()))
                .add(AnyRequestMatcher.INSTANCE, hasAuthority(Right.WORK.name()))
                .build();
        ApiKeyFilter callers = new ApiKeyFilter(keys);
        var refusals = new ExceptionTranslationFilter(callers::refuse, new NullRequestCache());
        refusals.setAccessDeniedHandler(callers::refuse);
        return new DefaultSecurityFilterChain(
                AnyRequestMatcher.INSTANCE,
                callers,
                new RequestLog(),
                new BrowserGuard(addressCheck),
                new TenantThreadLimit(tomcat.getThreads().getMax(), () -> keys.tenantCount() > 1),
                refusals,
                new AuthorizationFilter(rules));
    }

    private static RequestMatcher reads(String... paths) {
        return new OrRequestMatcher(Stream.of(paths)
                .<RequestMatcher>flatMap(
                        path -> Stream.of(pathPattern(HttpMethod.GET, path), pathPattern(HttpMethod.HEAD, path)))
                .toList());
    }

    @Bean
    Audience audience() {
        return () -> {
            var caller =
                    Objects.requireNonNull(SecurityContextHolder.getContext().getAuthentication());
            return caller.getAuthorities().contains(Right.READ_ACTUATOR)
                    ? Optional.empty()
                    : Optional.of(caller.getName());
        };
    }

    @Bean
    TenantNames tenantNames(ApiKeys keys) {
        return keys::tenants;
    }

    /** Refuses paths that could be read in two ways. Methods and headers are Tomcat's and the routes' to judge. */
    @Bean
    HttpFirewall firewall() {
        StrictHttpFirewall firewall = new StrictHttpFirewall();
        firewall.setUnsafeAllowAnyHttpMethod(true);
        firewall.setAllowedHeaderNames(_ -> true);
        firewall.setAllowedHeaderValues(_ -> true);
        firewall.setAllowedParameterNames(_ -> true);
        return firewall;
    }

    @Bean
    RequestRejectedHandler ambiguousPaths() {
        return (request, response, _) -> ProblemDocument.ofStatus(400, "its path has //, .., ; or an escaped . / or %")
                .send(request, response);
    }

    /** Turns off Spring's default, which times each filter of each request. */
    @Bean
    SecurityObservationSettings securityObservations() {
        return SecurityObservationSettings.noObservations();
    }

    /**
     * Hides keys from the actuator's {@code env}. It matches values, not names, since the command line holds keys too.
     */
    @Bean
    SanitizingFunction hiddenKeys(ApiKeys keys) {
        return data -> keys.appearIn(String.valueOf(data.getValue())) ? data.withSanitizedValue() : data;
    }
}
