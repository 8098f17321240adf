package io.warpline.console;

import static com.microsoft.playwright.assertions.PlaywrightAssertions.assertThat;

import com.microsoft.playwright.Locator;
import com.microsoft.playwright.options.AriaRole;

/** A user's steps in the Kernels view. */
record KernelEditor(Tab tab) {
    /** Opens the view, and waits until its first example has compiled. */
    static KernelEditor open(Tab tab, int port) {
        tab.open(port, "/#/kernels");
        var editor = new KernelEditor(tab);
        assertThat(editor.result()).containsText("vector_add");
        return editor;
    }

    void openExample(String name) {
        tab.press(name);
        assertThat(result().locator("h3 code")).containsText(name);
    }

    void write(String source) {
        tab.find(".CodeMirror").click();
        tab.page().keyboard().press("Control+a");
        tab.page().keyboard().insertText(source);
        tab.page().waitForCondition(() -> source().equals(source));
    }

    String source() {
        return (String) tab.find(".CodeMirror").evaluate("editor => editor.CodeMirror.getValue()");
    }

    Locator result() {
        return tab.find(".result");
    }

    Locator field(String argument, String label) {
        return tab.role(AriaRole.GROUP, "Argument " + argument).getByLabel(label);
    }

    /** The figure of the report that has this title. */
    Locator figure(String title) {
        return tab.find(".tiles > div:has(> small:text-is('" + title + "')) > strong");
    }
}
