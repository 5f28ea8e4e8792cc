package dev.tarn.browser;

import static com.microsoft.playwright.assertions.PlaywrightAssertions.assertThat;

import com.microsoft.playwright.Locator;
import dev.tarn.testing.Lake;
import dev.tarn.testing.SparkLineage;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** From Spark's CREATE TABLE AS SELECT, through the OpenLineage listener, to the browser. */
@Tag("browser")
class SparkLineageIT {
  @Test
  void aSearchFindsTheNewTableAndItsGraphShowsWhereItCameFrom() {
    Lake lake = SparkLineage.get().lake();
    try (Chromium browser = new Chromium(lake.server())) {
      browser.signIn(lake.token());
      browser.page.getByLabel("Search").fill("target_table");
      browser.page.keyboard().press("Enter");
      browser.follow("ns.target_table");
      browser.follow("Lineage");

      Locator nodes = browser.page.locator(".node");
      assertThat(nodes.nth(0)).containsText("ns.source_table");
      assertThat(nodes.nth(0)).containsText(lake.load("source_table").at("/metadata/location"));
      assertThat(browser.page.locator(".job.completed"))
          .containsText(new String[] {"append_data.tarn_ns_target_table"});
      assertThat(browser.page.locator(".node[aria-current]"))
          .containsText(lake.load("target_table").at("/metadata/location"));
      assertThat(browser.page.locator("tbody"))
          .containsText("customer ns.source_table buyer TRANSFORMATION ns.target_table");

      browser.inspect("spark-lineage");

      browser.follow("customer");
      assertThat(browser.page.locator("h1")).hasText("source_table");
      assertThat(browser.page.locator("tbody tr"))
          .containsText(
              new String[] {"customer ns.source_table buyer", "buyer ns.target_table name"});
      assertThat(browser.link("id")).hasCount(0);
    }
  }
}
