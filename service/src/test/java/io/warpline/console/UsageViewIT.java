package io.warpline.console;

import static com.microsoft.playwright.assertions.PlaywrightAssertions.assertThat;
import static org.assertj.core.api.Assertions.assertThat;

import com.microsoft.playwright.options.AriaRole;
import io.warpline.web.Client;
import io.warpline.web.Service;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** What a tenant and the operator see of usage, and the operator of jobs. */
class UsageViewIT {
    private static final String SEARCH = "a-key-of-the-search-team";
    private static final String PRICING = "a-key-of-the-pricing-team";
    private static final String OPERATOR = "a-key-of-the-operator";

    private static final String ENDLESS = """
            {'steps': [{'id': 'start', 'op': 'eye', 'n': 200},
                       {'id': 'spin', 'op': 'loop', 'carry': {'w': 'start'}, 'maxIterations': 1000000, 'next': {'w': 'v'},
                        'steps': [{'id': 'v', 'op': 'cos', 'x': 'w'}]}]}""";

    @AutoClose
    private static final Service SERVICE = Service.start(
            "--warpline.auth.keys.search=" + SEARCH,
            "--warpline.auth.keys.pricing=" + PRICING,
            "--warpline.auth.operator-key=" + OPERATOR,
            "--warpline.limits.storage-quota=1GB");

    @BeforeAll
    static void work() {
        Client client = SERVICE.client();
        for (String key : new String[] {SEARCH, SEARCH, SEARCH, PRICING}) {
            client.post("/v1/ops/sum", "{'x': [1]}", "Authorization", "Bearer " + key)
                    .expect(200);
        }
        client.post("/v1/ops/eye?n=512&store=e", "", "Authorization", "Bearer " + PRICING)
                .expect(200);
    }

    @Test
    void aTenantSeesItsOwnUseInThePeriodThatItAsksFor() {
        try (Tab tab = open(Chromium.newPhoneTab(), "usage", PRICING)) {
            assertThat(tab.field("Jobs")).hasText("Jobs2");
            assertThat(tab.field("Stored now")).containsText("2 MiB");
            assertThat(tab.field("Stored now")).containsText("of a quota of 1 GiB");
            assertThat(tab.find("main")).not().containsText("search");
            tab.field("Plot").selectOption("Jobs");
            assertThat(tab.field("Jobs by day").locator("i").last()).isVisible();
            assertThat(tab.page().evaluate("document.documentElement.scrollWidth"))
                    .isEqualTo(360);
            tab.show("phone-usage");

            tab.provokes(422);
            tab.field("From").fill("2020-02-01");
            tab.field("To").fill("2020-01-31");
            tab.press("Show");
            assertThat(tab.alert()).containsText("invalid_argument");
            assertThat(tab.field("Jobs")).hasCount(0);
            tab.field("From").fill("2020-01-01");
            tab.press("Show");
            assertThat(tab.find(".empty")).containsText("No use in this period");
            assertThat(tab.find("h2")).containsText("2020-01-01 to 2020-01-31");
        }
    }

    @Test
    void theOperatorSeesEveryTenantAndCancelsItsJobsButForgetsNone() {
        try (Tab tab = open(Chromium.newTab(), "usage", OPERATOR)) {
            assertThat(tab.find("tr:has-text('pricing') td").nth(1)).hasText("2");
            tab.show("usage-operator");
            tab.role(AriaRole.LINK, "pricing").click();
            assertThat(tab.find("h2").first()).containsText("pricing");
            assertThat(tab.field("Jobs")).hasText("Jobs2");

            String job = SERVICE.client()
                    .post(
                            "/v1/jobs?name=nightly",
                            ENDLESS,
                            "Prefer",
                            "respond-async",
                            "Authorization",
                            "Bearer " + SEARCH)
                    .expect(202)
                    .header("Warpline-Job");
            tab.visit("Jobs");
            tab.field("Tenant").fill("pricing");
            assertThat(tab.find(".empty")).containsText("No job matches");
            tab.field("Tenant").fill("search");
            tab.role(AriaRole.LINK, "nightly").click();
            tab.press("Cancel this job");
            assertThat(tab.question()).containsText("Cancel the job nightly (" + job + ") of search?");
            tab.press("Cancel the job");

            assertThat(tab.find(".detail .badge")).hasText("cancelled");
            assertThat(tab.find("main")).not().containsText("Forget");
            tab.show("jobs-operator");
        }
    }

    private static Tab open(Tab tab, String view, String key) {
        tab.provokes(401);
        tab.open(SERVICE.port(), "/#/" + view);
        tab.find("dialog input").fill(key);
        tab.press("Use this key");
        return tab;
    }
}
