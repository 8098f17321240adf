package io.warpline.job.webhook;

import static java.util.stream.Collectors.joining;

import java.util.Base64;
import java.util.List;
import java.util.stream.Stream;
import org.apache.commons.codec.digest.HmacAlgorithms;
import org.apache.commons.codec.digest.HmacUtils;
import org.springframework.boot.diagnostics.FailureAnalyzedException;

/** Signs one tenant's messages with each of its secrets. It has several while a new one replaces an old one. */
final class Signer {
    private static final String PREFIX = "whsec_";

    /** The least that the standard allows. */
    private static final int MIN_BYTES = 24;

    /** In base64, without the prefix. */
    private final List<String> secrets;

    /** Refuses a faulty secret with a message that names its setting, and never shows it. */
    Signer(String setting, String listed) {
        secrets = Stream.of(listed.strip().split("\\s*[,\\n]\\s*", -1))
                .map(secret -> secret.startsWith(PREFIX) ? secret.substring(PREFIX.length()) : secret)
                .toList();
        if (!secrets.stream().allMatch(Signer::isSound)) {
            throw new FailureAnalyzedException(
                    "%s has a secret that is not %d or more bytes in base64.".formatted(setting, MIN_BYTES),
                    "Make one with: echo whsec_$(openssl rand -base64 32)");
        }
    }

    private static boolean isSound(String secret) {
        try {
            return Base64.getDecoder().decode(secret).length >= MIN_BYTES;
        } catch (IllegalArgumentException _) {
            return false;
        }
    }

    /** The value of the header {@code webhook-signature}. */
    String sign(String messageId, long epochSeconds, String body) {
        String content = messageId + "." + epochSeconds + "." + body;
        return secrets.stream()
                .map(secret -> new HmacUtils(
                        HmacAlgorithms.HMAC_SHA_256, Base64.getDecoder().decode(secret)))
                .map(mac -> "v1," + Base64.getEncoder().encodeToString(mac.hmac(content)))
                .collect(joining(" "));
    }

    boolean hasSecretIn(String text) {
        return secrets.stream().anyMatch(text::contains);
    }
}
