package io.warpline.web.http;

import io.warpline.problem.Code;
import io.warpline.problem.Problem;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import org.apache.tomcat.util.http.InvalidParameterException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.beans.TypeMismatchException;
import org.springframework.http.InvalidMediaTypeException;
import org.springframework.http.converter.HttpMessageNotReadableException;
import org.springframework.web.ErrorResponse;
import org.springframework.web.bind.annotation.ExceptionHandler;
import org.springframework.web.bind.annotation.RestControllerAdvice;
import org.springframework.web.util.DisconnectedClientHelper;

/** Turns any exception from a route into a problem document. */
@RestControllerAdvice
class ProblemAdvice {
    private static final Logger LOG = LoggerFactory.getLogger(ProblemAdvice.class);

    @ExceptionHandler
    void answer(Exception failure, HttpServletRequest request, HttpServletResponse response) throws Exception {
        if (response.isCommitted()
                && !(failure instanceof Problem)
                && DisconnectedClientHelper.isClientDisconnectedException(failure)) {
            return;
        }
        ProblemDocument document = describe(failure, response);
        if (document.problem().code() == Code.INTERNAL) {
            LOG.error("A request failed", failure);
        }
        if (!response.isCommitted()) {
            document.send(request, response);
        } else if (response.getStatus() >= 400) {
            // Tomcat takes the response over when the body can't be read.
            request.setAttribute(ProblemDocument.ATTRIBUTE, document);
        } else {
            // Tomcat then drops the connection, so that half a reply does not pass for a whole one.
            throw failure;
        }
    }

    private static ProblemDocument describe(Exception failure, HttpServletResponse response) {
        return switch (failure) {
            case Problem problem -> ProblemDocument.of(problem);
            case ErrorResponse refusal -> {
                refusal.getHeaders().forEach((name, values) -> response.setHeader(name, String.join(", ", values)));
                yield ProblemDocument.ofStatus(
                        refusal.getStatusCode().value(), refusal.getBody().getDetail());
            }
            case TypeMismatchException mismatch -> ProblemDocument.ofStatus(400, mismatch.getPropertyName());
            case HttpMessageNotReadableException _ -> ProblemDocument.ofStatus(400, "its body is malformed");
            case InvalidParameterException invalid -> ProblemDocument.ofStatus(invalid.getErrorCode(), null);
            case InvalidMediaTypeException invalid -> ProblemDocument.ofStatus(400, invalid.getMediaType());
            default -> ProblemDocument.ofStatus(500, null);
        };
    }
}
