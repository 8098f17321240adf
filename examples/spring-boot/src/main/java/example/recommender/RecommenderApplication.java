package example.recommender;

import io.warpline.client.Warpline;
import java.time.Duration;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.context.annotation.Bean;

@SpringBootApplication
public class RecommenderApplication {
    public static void main(String[] arguments) {
        SpringApplication.run(RecommenderApplication.class, arguments);
    }

    @Bean
    Warpline warpline(@Value("${warpline.url}") String url, @Value("${warpline.key}") String key) {
        Warpline.Builder builder = Warpline.builder(url).timeout(Duration.ofSeconds(20));
        return (key.isEmpty() ? builder : builder.key(key)).build();
    }
}
