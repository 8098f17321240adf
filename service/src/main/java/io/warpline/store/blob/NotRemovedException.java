package io.warpline.store.blob;

import java.io.IOException;
import java.util.Map;
import java.util.Set;

/** Some blobs could not be removed. All the others that were asked for are gone. */
public final class NotRemovedException extends IOException {
    private static final long serialVersionUID = 1;

    private final transient Set<String> paths;

    /** @param reasons why each blob stays, by its path */
    public NotRemovedException(Map<String, String> reasons) {
        super("%d could not be removed, such as %s"
                .formatted(reasons.size(), reasons.entrySet().iterator().next()));
        paths = Set.copyOf(reasons.keySet());
    }

    public Set<String> paths() {
        return paths;
    }
}
