package io.warpline.web.pages;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.warpline.web.http.PathPrefix;
import jakarta.servlet.http.HttpServletRequest;
import java.io.IOException;
import org.springframework.core.io.ClassPathResource;
import org.springframework.http.HttpHeaders;
import org.springframework.http.HttpStatus;
import org.springframework.http.MediaType;
import org.springframework.http.ResponseEntity;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RestController;

/** Serves the console's page, the OpenAPI contract, and Swagger UI over it. Their scripts are static files. */
@RestController
class PageController {
    /** No inline script or style, no other host, and no frame around the page. */
    private static final String POLICY = "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; "
            + "base-uri 'none'; form-action 'none'; frame-ancestors 'none'; ";

    /** Trusted Types with no policy: the browser refuses to parse any string as markup. */
    @GetMapping("/")
    ResponseEntity<byte[]> console(HttpServletRequest request) throws IOException {
        return page(
                "pages/console.html",
                "img-src 'self'; require-trusted-types-for 'script'; trusted-types 'none'",
                request);
    }

    @GetMapping("/openapi.yaml")
    ResponseEntity<byte[]> contract(HttpServletRequest request) throws IOException {
        String prefix = PathPrefix.of(request);
        String contract = text("openapi/warpline.yaml")
                .replace("\n  - url: /\n", prefix.isEmpty() ? "\n  - url: /\n" : "\n  - url: '" + prefix + "'\n");
        return ResponseEntity.ok().contentType(MediaType.APPLICATION_YAML).body(contract.getBytes(UTF_8));
    }

    @GetMapping("/docs")
    ResponseEntity<byte[]> swaggerUi(HttpServletRequest request) throws IOException {
        return page("pages/docs.html", "img-src 'self' data:", request);
    }

    @GetMapping("/docs/")
    ResponseEntity<Void> toDocs(HttpServletRequest request) {
        return ResponseEntity.status(HttpStatus.FOUND)
                .header(HttpHeaders.LOCATION, PathPrefix.of(request) + "/docs")
                .build();
    }

    /** A page's links get the prefix. Relative ones would miss it at {@code /gpu}, which has no closing slash. */
    private static ResponseEntity<byte[]> page(String path, String ownPolicy, HttpServletRequest request)
            throws IOException {
        String page = text(path).replace("=\"/", "=\"" + PathPrefix.of(request) + "/");
        return ResponseEntity.ok()
                .contentType(MediaType.TEXT_HTML)
                .header("Content-Security-Policy", POLICY + ownPolicy)
                .body(page.getBytes(UTF_8));
    }

    private static String text(String resource) throws IOException {
        return new ClassPathResource(resource).getContentAsString(UTF_8);
    }
}
