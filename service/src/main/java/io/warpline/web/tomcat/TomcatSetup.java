package io.warpline.web.tomcat;

import io.warpline.web.http.LimitSettings;
import java.util.Map;
import org.apache.catalina.core.StandardHost;
import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.context.properties.bind.DefaultValue;
import org.springframework.boot.tomcat.servlet.TomcatServletWebServerFactory;
import org.springframework.boot.web.server.WebServerFactoryCustomizer;
import org.springframework.stereotype.Component;
import org.springframework.util.Assert;

/** Sets what Spring Boot has no property for: the connector's protocol and attributes, and the error page. */
@Component
class TomcatSetup implements WebServerFactoryCustomizer<TomcatServletWebServerFactory> {
    /** {@code warpline.tomcat.connector}: attributes of Tomcat's HTTP connector, under Tomcat's names. */
    @ConfigurationProperties("warpline.tomcat")
    record Settings(@DefaultValue Map<String, String> connector) {}

    private final Settings settings;
    private final LimitSettings limits;

    TomcatSetup(Settings settings, LimitSettings limits) {
        this.limits = limits;
        this.settings = settings;
    }

    @Override
    public void customize(TomcatServletWebServerFactory factory) {
        factory.setProtocol(HttpProtocol.class.getName());
        factory.addConnectorCustomizers(connector -> ((HttpProtocol) connector.getProtocolHandler())
                .setMinTransferRate(limits.minTransferRate().toBytes()));
        factory.addConnectorCustomizers(connector -> settings.connector()
                .forEach((name, value) -> Assert.isTrue(
                        connector.setProperty(name, value), "Tomcat's connector has no attribute " + name)));
        factory.addContextCustomizers(context -> {
            StandardHost host = (StandardHost) context.getParent();
            host.setErrorReportValveClass(ProblemValve.class.getName());
            host.getPipeline().addValve(new ProblemValve());
        });
    }
}
