package io.warpline.monitor;

import java.util.Set;

/** Gives the tenants that can call the service now, each of which has series before its first job. */
@FunctionalInterface
public interface TenantNames {
    Set<String> get();
}
