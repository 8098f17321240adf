import org.openapitools.client.ApiClient;

/** Connects a client that was generated for Spring's RestClient. */
final class Connection {
    private Connection() {}

    static ApiClient to(String url, String key) {
        ApiClient client = new ApiClient().setBasePath(url);
        client.setBearerToken(key);
        return client;
    }
}
