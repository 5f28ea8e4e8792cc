package dev.tarn.console;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tarn.testing.Api;
import dev.tarn.testing.Lake;
import dev.tarn.testing.TestServer;
import java.time.Instant;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;

class TimelinePagesTest {
  private final Lake lake = TestServer.shared().newLocalLake();
  private final Visitor visitor = Visitor.signedIn(TestServer.shared(), lake.token());
  private final String catalog = "/console/" + lake.prefix();

  private static String first(String page, String pattern) {
    return Pattern.compile(pattern).matcher(page).results().findFirst().orElseThrow().group(1);
  }

  private Api.Response confirm(String preview) {
    return visitor.submit(
        catalog + "/rollback",
        "time",
        first(preview, "name=\"time\" value=\"(.*?)\""),
        "planTime",
        first(preview, "name=\"planTime\" value=\"(.*?)\""));
  }

  @Test
  void leadsFromAChangeThroughItsPreviewToTheRollBackAndItsUndo() {
    Lake.append(lake.newTable("t"));
    lake.rename("t", "u").ok();
    String timeline = visitor.read(catalog + "/timeline");
    assertThat(timeline)
        .containsSubsequence(
            "renamed from ns.t", "current", "append on main: 1 row added", "create table");
    String here = first(timeline, "href=\"([^\"]*)\">Roll back to here");
    String stale = visitor.read(here);
    assertThat(stale).contains("Rename it from ns.u");

    lake.setProperty("u", "k", "v").ok();
    Api.Response refused = confirm(stale);
    assertThat(refused.status()).isEqualTo(409);
    lake.load("u").ok();

    String done = confirm(visitor.read(here)).ok().text();
    lake.load("t").ok();
    confirm(visitor.read(catalog + "/rollback" + first(done, "href=\"([^\"]*)\">Undo"))).ok();
    assertThat(lake.load("u").at("/metadata/properties/k")).isEqualTo("v");
  }

  @Test
  void showsNoTimelineToSomeoneWhoSeesOnlyPartOfTheCatalog() {
    Visitor partial =
        Visitor.signedIn(TestServer.shared(), lake.asNew("admin", "/namespaces/ns").token());
    assertThat(partial.get(catalog + "/timeline").status()).isEqualTo(403);
    assertThat(partial.get(catalog + "/rollback?time=" + Instant.now()).status()).isEqualTo(403);
  }
}
