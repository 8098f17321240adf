package example.recommender;

import example.recommender.Recommender.Recommendation;
import io.warpline.client.WarplineException;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.springframework.http.HttpStatus;
import org.springframework.http.ProblemDetail;
import org.springframework.web.bind.annotation.ExceptionHandler;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PutMapping;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;

@RestController
class RecommenderController {
    private final Recommender recommender;

    RecommenderController(Recommender recommender) {
        this.recommender = recommender;
    }

    @PutMapping("/catalogue")
    void replaceCatalogue(@RequestBody float[][] embeddings) {
        recommender.replaceCatalogue(embeddings);
    }

    /** No request thread is held while Warpline works. */
    @GetMapping("/recommendations")
    CompletableFuture<List<Recommendation>> recommend(
            @RequestParam List<Integer> liked, @RequestParam(defaultValue = "10") int count) {
        return recommender.recommend(liked, count);
    }

    /** An unknown item is our caller's fault. Any other refusal is a fault between us and Warpline. */
    @ExceptionHandler
    ProblemDetail refused(WarplineException refusal) {
        HttpStatus status = refusal.code().equals("invalid_data") ? HttpStatus.BAD_REQUEST : HttpStatus.BAD_GATEWAY;
        return ProblemDetail.forStatusAndDetail(status, refusal.getMessage());
    }
}
