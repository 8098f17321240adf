package io.warpline.console;

import static com.microsoft.playwright.assertions.PlaywrightAssertions.assertThat;
import static org.assertj.core.api.Assertions.assertThat;

import com.microsoft.playwright.Mouse;
import com.microsoft.playwright.Route;
import com.microsoft.playwright.options.AriaRole;
import io.warpline.web.Client;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Nothing is destroyed or replaced without a question that names it. */
class QuestionsIT extends ConsoleFixture {
    @Test
    void aDoubleClickOnForgetAsksOnceAndForgetsThatJobAlone() {
        String older = finish("/v1/ops/sum", "{'x': [1]}");
        String newer = finish("/v1/ops/sum", "{'x': [2]}");
        open("jobs");
        tab.role(AriaRole.BUTTON, "Forget " + newer).dblclick();
        assertThat(tab.question()).containsText("Forget the job " + newer + "?");
        assertThat(tab.writes()).isEmpty();
        tab.show("question");

        tab.role(AriaRole.BUTTON, "Forget the job").dblclick();
        assertThat(row(newer)).hasCount(0);
        assertThat(tab.question()).hasCount(0);
        assertThat(tab.writes()).containsExactly("DELETE /v1/jobs/" + newer);
        assertThat(statusOf(older)).isEqualTo("succeeded");
    }

    @Test
    void aPressThatBeganOnCancelNeverForgetsTheJob() {
        String job = submitEndless();
        open("jobs");
        tab.role(AriaRole.BUTTON, "Cancel " + job).hover();
        tab.page().mouse().down();
        client.post("/v1/jobs/" + job + "/cancel", "").expect(200);
        assertThat(tab.role(AriaRole.BUTTON, "Forget " + job)).isVisible();
        tab.page().mouse().up();
        tab.page().keyboard().press("Enter");

        assertThat(tab.question()).hasCount(0);
        assertThat(tab.writes()).isEmpty();
    }

    @Test
    void theKeyboardStaysWithItsRowAsRowsShiftAndItsDefaultAnswerIsNo() {
        put("b", "[1]");
        open("tensors");
        tab.role(AriaRole.BUTTON, "Delete b").focus();
        put("a", "[1]");
        assertThat(row("a")).isVisible();
        tab.page().keyboard().press("Enter");
        assertThat(tab.question()).containsText("Delete b?");
        tab.page().keyboard().press("Enter");

        assertThat(tab.role(AriaRole.BUTTON, "Delete b")).isFocused();
        assertThat(tab.writes()).isEmpty();
    }

    @Test
    void whatIsWrittenWhileTheQuestionIsOpenIsNotDeleted() {
        tab.provokes(412);
        put("v", "[1]");
        open("tensors");
        tab.press("Delete v");
        put("v", "[2]");
        tab.press("Delete");

        assertThat(tab.alert()).containsText("Nothing was changed");
        assertThat(valuesOf("v")).isEqualTo("[2.0]");
    }

    @Test
    void aTypedNameIsKeptAndEveryUploadOverATensorAsks() {
        put("mine", "[1]");
        put("other", "[2]");
        open("tensors");
        tab.field("Name").fill("mine");
        upload("other.json", Client.json("[3]"));
        assertThat(tab.question()).containsText("Replace mine?");
        tab.press("Replace");
        assertThat(tab.find("main")).containsText("Stored other.json as mine");

        upload("other.json", Client.json("[4]"));
        assertThat(tab.question()).containsText("Replace other?");
        tab.page().keyboard().press("Escape");

        assertThat(tab.question()).hasCount(0);
        assertThat(List.of(valuesOf("mine"), valuesOf("other"))).containsExactly("[3.0]", "[2.0]");
    }

    @Test
    void aRunThatStoresAsksFirstAndADoubleClickRunsItOnce() {
        put("n", "[1]");
        open("playground/add");
        tab.field("a").fill("n");
        tab.field("b").fill("10");
        tab.field("store").fill("n");
        tab.press("Run");
        assertThat(tab.question()).containsText("Replace n?");
        tab.press("No, keep it");
        assertThat(valuesOf("n")).isEqualTo("[1.0]");

        tab.field("store").fill("fresh");
        tab.press("Run");
        assertThat(tab.find(".outcome")).containsText("Stored as fresh");
        // The second click of a double click, which comes after a quick job has ended.
        tab.role(AriaRole.BUTTON, "Run").hover();
        tab.page().mouse().down(new Mouse.DownOptions().setClickCount(2));
        tab.page().mouse().up(new Mouse.UpOptions().setClickCount(2));

        assertThat(tab.find(".outcome")).containsText("Stored as fresh");
        assertThat(tab.question()).hasCount(0);
        assertThat(tab.writes()).containsExactly("POST /v1/ops/add");
    }

    @Test
    void aNameThatIsTakenAfterTheCheckIsNotOverwritten() {
        tab.provokes(412);
        open("playground/abs");
        List<Route> runs = hold("**/v1/ops/abs");
        tab.field("store").fill("late");
        tab.press("Run");
        tab.page().waitForCondition(() -> !runs.isEmpty());
        put("late", "[7]");
        runs.getFirst().resume();

        assertThat(tab.alert()).containsText("Nothing was changed");
        assertThat(valuesOf("late")).isEqualTo("[7.0]");
    }
}
