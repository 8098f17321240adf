package example.recommender;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import example.recommender.Recommender.Recommendation;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.boot.test.context.SpringBootTest;
import org.springframework.boot.test.context.SpringBootTest.WebEnvironment;
import org.springframework.http.MediaType;
import org.springframework.web.client.HttpClientErrorException;
import org.springframework.web.client.RestClient;

/** Calls the application over HTTP. It needs a Warpline that is running, at WARPLINE_URL. */
@SpringBootTest(webEnvironment = WebEnvironment.RANDOM_PORT)
class RecommenderTest {
    private RestClient shop;

    /** Item i lies on the unit circle at 10 i degrees, so the cosine of any two is known. */
    @BeforeEach
    void putCatalogue(@Value("${local.server.port}") int port) {
        float[][] embeddings = new float[18][];
        for (int item = 0; item < embeddings.length; item++) {
            double angle = Math.toRadians(10.0 * item);
            embeddings[item] = new float[] {(float) Math.cos(angle), (float) Math.sin(angle)};
        }
        shop = RestClient.create("http://localhost:" + port);
        shop.put()
                .uri("/catalogue")
                .contentType(MediaType.APPLICATION_JSON)
                .body(embeddings)
                .retrieve()
                .toBodilessEntity();
    }

    @Test
    void recommendsWhatLiesBetweenTheLikedItemsAndNotThoseThemselves() {
        Recommendation[] found = recommendations("liked=0,4&count=4");

        assertThat(found)
                .extracting(Recommendation::item)
                .startsWith(2)
                .endsWith(5)
                .containsOnly(1, 2, 3, 5);
        assertThat(found[3].similarity()).isCloseTo((float) Math.cos(Math.toRadians(30)), within(1e-5f));
    }

    @Test
    void anUnknownItemIsABadRequest() {
        assertThatThrownBy(() -> recommendations("liked=99")).isInstanceOf(HttpClientErrorException.BadRequest.class);
    }

    private Recommendation[] recommendations(String query) {
        return shop.get().uri("/recommendations?" + query).retrieve().body(Recommendation[].class);
    }
}
