package dev.tarn.maintenance.check;

import static dev.tarn.testing.Deployment.GOOGLE;
import static dev.tarn.testing.Lake.TABLES;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tarn.testing.Api;
import dev.tarn.testing.Lake;
import dev.tarn.testing.TestServer;
import java.util.HashMap;
import java.util.Map;
import org.junit.jupiter.api.Test;

class InventoryTest {
  private final Lake lake = TestServer.shared().newBucketLake();

  @Test
  void showsATablePastEightyPercentInTheListAndTheMetrics() {
    lake.create(Lake.table("large").putPOJO("properties", Map.of("bulk", "x".repeat(840_000))))
        .ok();
    lake.create(Lake.table("medium").putPOJO("properties", Map.of("bulk", "x".repeat(830_000))))
        .ok();

    assertThat(lake.tarn().get(TABLES).json().findValuesAsText("nearLimit"))
        .containsExactly("true", "false");
    assertThat(lake.server().admin().get("/metrics").ok().text())
        .contains("tarn_tables_near_limit{catalog=\"" + lake.prefix() + "\"} 1.0");
  }

  @Test
  void checksEveryPointerAgainstStorageAndNotAgainstTheCache() {
    lake.create("sound");
    GOOGLE.delete(lake.create("missing").at("/metadata-location"));
    lake.write(lake.create("overwritten").at("/metadata-location"), "{}");
    lake.write(lake.create("moved").at("/metadata-location").replace("/00000-", "/00007-"), "{}");
    Map<String, String> states = new HashMap<>();

    for (String token = ""; !token.equals("null"); ) {
      Api.Response page = lake.tarn().get("/check?pageSize=3&pageToken=" + token).ok();
      page.json()
          .get("entries")
          .forEach(
              entry ->
                  states.put(
                      entry.get("resource").asText().replaceFirst(".*/", ""),
                      entry.get("state").asText()));
      token = page.at("/next-page-token");
    }

    assertThat(states)
        .isEqualTo(
            Map.of(
                "sound",
                "OK",
                "missing",
                "MISSING",
                "overwritten",
                "OVERWRITTEN",
                "moved",
                "MOVED_ON"));
  }
}
