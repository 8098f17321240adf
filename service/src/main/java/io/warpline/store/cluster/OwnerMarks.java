package io.warpline.store.cluster;

import io.warpline.store.blob.NotRemovedException;
import java.util.List;

/**
 * Numbered marker objects in the bucket, which show how far the database that owns it has advanced. Each mark has a key
 * of its own, so a request that arrives late cannot overwrite a newer one.
 */
public record OwnerMarks(Bucket bucket, String clusterId) {
    private static final String FIRST_RELEASE_FOLDER = "clusters/";

    /** The ids of the clusters that version 0.1.0 ran on this bucket. Their objects' keys have no prefix. */
    public static List<String> firstReleaseClusters(Bucket bucket) {
        return bucket.list(FIRST_RELEASE_FOLDER);
    }

    public List<Long> list() {
        return bucket.list(folder()).stream()
                .filter(name -> name.matches("\\d{1,18}"))
                .map(Long::valueOf)
                .toList();
    }

    public void put(long mark) {
        bucket.put(folder() + mark, "Warpline needs this object to tell its database from a copy.\n");
    }

    void remove(List<Long> marks) {
        try {
            bucket.remove(marks.stream().map(mark -> folder() + mark).toList());
        } catch (NotRemovedException refused) {
            throw bucket.report(refused);
        }
    }

    private String folder() {
        return "owners/" + clusterId + "/";
    }
}
