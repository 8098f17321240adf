package io.warpline.job.webhook;

import io.warpline.problem.Problem;
import java.net.URI;
import java.net.URISyntaxException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Function;
import org.springframework.boot.context.properties.bind.Bindable;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.boot.diagnostics.FailureAnalyzedException;
import org.springframework.core.env.Environment;

/**
 * The {@code warpline.webhooks.*} settings: where messages may go, and what signs each tenant's. They are bound here as
 * plain strings, because Spring Boot prints a value that fails to bind.
 */
public final class WebhookPolicy {
    private static final String HOSTS = "warpline.webhooks.hosts";
    private static final String SECRETS = "warpline.webhooks.secrets";
    private static final int MAX_URL_LENGTH = 2048;
    private static final int MAX_PORT = 65535;

    /** @param port -1 for any */
    private record Host(String name, int port) {
        static Host parse(String entry) {
            return parseUri("http://" + entry.strip())
                    .filter(url -> url.getRawUserInfo() == null && entry.strip().equals(url.getRawAuthority()))
                    .map(url -> new Host(url.getHost(), url.getPort()))
                    .orElseThrow(
                            () -> new FailureAnalyzedException(
                                    "%s has %s, which is not a host.".formatted(HOSTS, Problem.quote(entry)),
                                    "Write each as a name or an address, with a port or without, such as hooks.example.com:8443."));
        }

        boolean allows(URI url) {
            int usualPort = url.getScheme().equalsIgnoreCase("https") ? 443 : 80;
            return name.equalsIgnoreCase(url.getHost())
                    && (port < 0 || port == (url.getPort() < 0 ? usualPort : url.getPort()));
        }
    }

    private final List<Host> hosts;
    private final Map<String, Signer> signers = new TreeMap<>();
    private final Function<String, Optional<String>> respelling;

    /**
     * @param secrets by the tenants' names, as the settings spell them
     * @param respelling for a name that is no tenant's, the tenant that it stands for. A variable can't spell {@code
     *     risk-team}, and gives {@code risk.team}.
     */
    public WebhookPolicy(
            List<String> hosts, Map<String, String> secrets, Function<String, Optional<String>> respelling) {
        this.hosts = hosts.stream().map(Host::parse).toList();
        this.respelling = respelling;
        secrets.forEach((tenant, listed) -> signers.put(tenant, new Signer(SECRETS + "." + tenant, listed)));
    }

    public static WebhookPolicy read(Environment environment, Function<String, Optional<String>> respelling) {
        if (environment.containsProperty(SECRETS)) {
            throw new FailureAnalyzedException(
                    SECRETS + " names no tenant.", "Write it as " + SECRETS + ".TENANT=SECRET.");
        }
        Binder binder = Binder.get(environment);
        return new WebhookPolicy(
                binder.bind(HOSTS, Bindable.listOf(String.class)).orElseGet(List::of),
                binder.bind(SECRETS, Bindable.mapOf(String.class, String.class)).orElseGet(Map::of),
                respelling);
    }

    /** Parses a job's {@code webhook}, and refuses one that leads anywhere but to a listed host. */
    URI requireAllowed(String webhook) {
        URI url = Optional.of(webhook)
                .filter(text -> text.length() <= MAX_URL_LENGTH)
                .flatMap(WebhookPolicy::parseUri)
                .filter(it -> "http".equalsIgnoreCase(it.getScheme()) || "https".equalsIgnoreCase(it.getScheme()))
                .orElseThrow(() -> refusal(
                        "webhook must be an http or https URL of up to %d characters.".formatted(MAX_URL_LENGTH)));
        if (url.getRawUserInfo() != null) {
            throw refusal("the webhook has a user or a password; drop it, and have the receiver check the signature.");
        }
        if (hosts.stream().noneMatch(host -> host.allows(url))) {
            throw refusal("%s is not in %s; ask whoever runs the service to add it."
                    .formatted(Problem.quote(url.getRawAuthority()), HOSTS));
        }
        return url;
    }

    Signer requireSigner(String tenant) {
        return Optional.ofNullable(signers.get(tenant))
                .or(() -> signers.entrySet().stream()
                        .filter(entry -> respelling.apply(entry.getKey()).equals(Optional.of(tenant)))
                        .map(Map.Entry::getValue)
                        .findFirst())
                .orElseThrow(() -> refusal(
                        "there is no secret to sign your webhooks with; ask whoever runs the service to set %s.%s."
                                .formatted(SECRETS, tenant)));
    }

    public boolean hasSecretIn(String text) {
        return signers.values().stream().anyMatch(signer -> signer.hasSecretIn(text));
    }

    /** Empty unless the text is a URI with a host, and with no port that can't exist. */
    private static Optional<URI> parseUri(String text) {
        try {
            return Optional.of(new URI(text)).filter(url -> url.getHost() != null && url.getPort() <= MAX_PORT);
        } catch (URISyntaxException _) {
            return Optional.empty();
        }
    }

    private static Problem refusal(String detail) {
        return Problem.invalid("webhook", detail);
    }
}
