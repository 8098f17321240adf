package io.warpline.web.access;

import java.net.InetAddress;
import java.util.List;
import java.util.regex.Pattern;
import org.springframework.boot.actuate.autoconfigure.web.server.ManagementPortType;
import org.springframework.boot.context.properties.bind.Bindable;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.boot.context.properties.source.InvalidConfigurationPropertyValueException;
import org.springframework.core.env.Environment;
import org.springframework.stereotype.Component;

/**
 * Checks the addresses that the service listens on, and the host names that it answers to. With no keys, it refuses to
 * start on any address but loopback, unless {@code warpline.auth.open} is set.
 */
@Component
public class BindAddressCheck {
    private static final Pattern LOOPBACK_NAME =
            Pattern.compile("(?i)([a-z0-9.-]+\\.)?localhost\\.?|127(\\.\\d{1,3}){3}|\\[::1]|\\[(0:){7}1]");

    private final List<String> hosts;
    private final boolean anyHost;
    private final boolean loopback;
    private final ApiKeys keys;

    BindAddressCheck(Environment environment, ApiKeys keys) {
        Binder binder = Binder.get(environment);
        boolean guarded = keys.hasTenants()
                || binder.bind("warpline.auth.open", Boolean.class).orElse(false);
        this.keys = keys;
        loopback = check("server.address", binder, guarded);
        if (ManagementPortType.get(environment) == ManagementPortType.DIFFERENT) {
            check("management.server.address", binder, guarded);
        }
        hosts = binder.bind("warpline.auth.hosts", Bindable.listOf(String.class))
                .orElseGet(List::of);
        // A page that points its own name at the service still has no key to send.
        anyHost = keys.hasTenants() || (!loopback && hosts.isEmpty());
    }

    /** Whether the service has no keys and listens on loopback, so that its callers are this machine's own users. */
    public boolean isPrivate() {
        return loopback && !keys.hasTenants();
    }

    /** Whether a request may call the service by this name. */
    boolean answersTo(String host) {
        return anyHost
                || host.equals("127.0.0.1")
                || host.equals("localhost")
                || LOOPBACK_NAME.matcher(host).matches()
                || hosts.stream().anyMatch(host::equalsIgnoreCase);
    }

    /** Gives whether an address is loopback. One that is not set stands for every address. */
    private static boolean check(String setting, Binder binder, boolean guarded) {
        InetAddress address = binder.bind(setting, InetAddress.class).orElse(null);
        boolean loopback = address != null && address.isLoopbackAddress();
        if (!loopback && !guarded) {
            throw new InvalidConfigurationPropertyValueException(
                    setting,
                    address == null ? "" : address.getHostAddress(),
                    "With no keys, anyone who can reach this address could use the service. Set it to 127.0.0.1, set"
                            + " warpline.auth.keys.TENANT=KEY, or set warpline.auth.open=true if something else guards it.");
        }
        return loopback;
    }
}
