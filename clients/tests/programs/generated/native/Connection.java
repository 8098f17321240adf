import org.openapitools.client.ApiClient;

/** Connects a client that was generated for the JDK's HTTP client. */
final class Connection {
    private Connection() {}

    static ApiClient to(String url, String key) {
        ApiClient client = new ApiClient();
        client.updateBaseUri(url);
        return client.setRequestInterceptor(request -> request.header("Authorization", "Bearer " + key));
    }
}
