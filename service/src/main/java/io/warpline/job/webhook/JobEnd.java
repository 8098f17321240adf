package io.warpline.job.webhook;

import com.fasterxml.jackson.annotation.JsonInclude;
import io.warpline.problem.Code;
import java.time.Instant;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.json.JsonMapper;

/** What a message says of a job. It has no output and no error's detail, which the receiver reads with its own key. */
public record JobEnd(
        String id,
        @Nullable String name,
        String status,
        @Nullable Code error) {
    record Body(String type, String timestamp, Data data) {}

    @JsonInclude(JsonInclude.Include.NON_NULL)
    record Data(
            String id,
            @Nullable String name,
            String status,
            @Nullable String errorCode) {}

    String toJson(Instant endedAt) {
        Data data = new Data(id, name, status, error == null ? null : error.wireName());
        return JsonMapper.shared().writeValueAsString(new Body("job." + status, endedAt.toString(), data));
    }
}
