package dev.tarn.table.commit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.tarn.testing.Api;
import dev.tarn.testing.Lake;
import dev.tarn.testing.PostgresProxy;
import dev.tarn.testing.PostgresProxy.Fault;
import dev.tarn.testing.Scratch;
import dev.tarn.testing.TestPostgres;
import dev.tarn.testing.TestServer;
import java.time.Duration;
import org.junit.jupiter.api.Test;

/** The connection to Postgres breaks around COMMIT. */
class UnknownOutcomeTest {
  private static final PostgresProxy PROXY = Scratch.closeAtExit(new PostgresProxy());

  private static final TestServer SERVER =
      Scratch.closeAtExit(new TestServer(PROXY.proxied(TestPostgres.newDatabase())));

  private final Lake lake = SERVER.newLocalLake();

  private Api.Response commitWith(Fault fault) {
    lake.create("t");
    // The indexer has COMMITs of its own to make first.
    await()
        .atMost(Duration.ofSeconds(30))
        .until(() -> !lake.tarn().get("/search?q=id").json().get("hits").isEmpty());
    PROXY.onNextCommit(fault);
    Api.Response reply = lake.setProperty("t", "k", "v");
    assertThat(PROXY.faultIsPending()).isFalse();
    return reply;
  }

  @Test
  void succeedsWhenReadingBackFindsTheSwapApplied() {
    String file = commitWith(Fault.LOSE_ANSWER).ok().at("/metadata-location");

    assertThat(lake.files()).contains(file);
    assertThat(lake.load("t").at("/metadata-location")).isEqualTo(file);
  }

  @Test
  void keepsMetadataFileWhenCommitOutcomeIsUnknown() {
    Api.Response reply = commitWith(Fault.LOSE_ANSWER_AND_GO_DOWN);
    SERVER.anonymous().get("/readyz").refused(503);
    SERVER.anonymous().get("/healthz").ok();
    PROXY.setDown(false);

    assertThat(reply.refused(500).at("/error/type")).isEqualTo("CommitStateUnknownException");
    await().atMost(Duration.ofSeconds(30)).until(() -> lake.load("t").status() == 200);
    assertThat(lake.load("t").at("/metadata/properties/k")).isEqualTo("v");
  }

  @Test
  void doesNotClaimToKnowWhenTheCommitItselfIsLost() {
    commitWith(Fault.LOSE_COMMIT).refused(500, "Load the table");

    assertThat(lake.load("t").ok().at("/metadata/properties/k")).isEmpty();
    assertThat(lake.files()).hasSize(2);
  }
}
