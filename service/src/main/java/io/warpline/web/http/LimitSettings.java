package io.warpline.web.http;

import io.warpline.format.io.Limits;
import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.context.properties.bind.DefaultValue;
import org.springframework.util.Assert;
import org.springframework.util.unit.DataSize;

/** The {@code warpline.limits.*} settings that bound bodies and replies. */
@ConfigurationProperties("warpline.limits")
public record LimitSettings(
        @DefaultValue("8GB") DataSize bodySize,
        @DefaultValue("256MB") DataSize jsonBodySize,
        @DefaultValue("16777216") long jsonReplyElements,
        @DefaultValue("16KB") DataSize minTransferRate,
        @DefaultValue("8") int rank) {

    public LimitSettings {
        Assert.isTrue(bodySize.toBytes() > 0, "warpline.limits.body-size must be above 0");
        Assert.isTrue(jsonBodySize.toBytes() > 0, "warpline.limits.json-body-size must be above 0");
        Assert.isTrue(minTransferRate.toBytes() > 0, "warpline.limits.min-transfer-rate must be above 0");
        Assert.isTrue(jsonReplyElements > 0, "warpline.limits.json-reply-elements must be above 0");
    }

    public Limits toLimits() {
        return new Limits(bodySize.toBytes(), jsonBodySize.toBytes(), jsonReplyElements, rank);
    }
}
