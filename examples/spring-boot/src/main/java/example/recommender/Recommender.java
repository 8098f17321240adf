package example.recommender;

import io.warpline.client.DType;
import io.warpline.client.Job;
import io.warpline.client.Program;
import io.warpline.client.Result;
import io.warpline.client.StoredTensor;
import io.warpline.client.Tensor;
import io.warpline.client.Warpline;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.springframework.stereotype.Service;

/** Finds the items that are nearest to the mean of those that a customer liked. The embeddings stay on the GPU. */
@Service
class Recommender {
    private static final int CANDIDATES = 100;

    /** An item is known by its row in the catalogue. */
    record Recommendation(int item, float similarity) {}

    private final StoredTensor catalogue;
    private final Program recommend;

    Recommender(Warpline warpline) {
        catalogue = warpline.tensor("recommender.catalogue");
        recommend = warpline.program("recommender.recommend");
    }

    /** Stores one embedding for each item, and saves the program that searches them. */
    void replaceCatalogue(float[][] embeddings) {
        catalogue.put(Tensor.of(embeddings));
        int candidates = Math.min(CANDIDATES, embeddings.length);
        recommend.put(Job.builder()
                .parameter("liked", DType.INT32, "count")
                .step("rows", "take", Map.of("x", catalogue, "indices", "liked", "axis", 0))
                .step("taste", "mean", Map.of("x", "rows", "axis", 0, "keepdims", true))
                .step(
                        "best",
                        "search",
                        Map.of("queries", "taste", "corpus", catalogue, "k", candidates, "metric", "cosine"))
                .build());
    }

    CompletableFuture<List<Recommendation>> recommend(List<Integer> liked, int count) {
        return recommend.callAsync(Map.of("liked", liked)).thenApply(best -> newItems(best, liked, count));
    }

    private static List<Recommendation> newItems(Result best, List<Integer> liked, int count) {
        int[] items = best.get("best.indices").toInts();
        float[] similarities = best.get("best.scores").toFloats();
        return IntStream.range(0, items.length)
                .filter(rank -> !liked.contains(items[rank]))
                .limit(Math.max(count, 0))
                .mapToObj(rank -> new Recommendation(items[rank], similarities[rank]))
                .toList();
    }
}
