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
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.apache.iceberg.MetadataUpdate;
import org.junit.jupiter.api.Test;

/** The connection to Postgres breaks around COMMIT. */
class UnknownOutcomeTest {
  private static final PostgresProxy PROXY = Scratch.closeAtExit(new PostgresProxy());

  private static final TestServer SERVER =
      Scratch.closeAtExit(new TestServer(PROXY.proxied(TestPostgres.newDatabase())));

  private final Lake lake = SERVER.newLocalLake();

  private Api.Response commitWith(Fault fault) {
    return with(fault, () -> lake.setProperty("t", "k", "v"));
  }

  private Api.Response with(Fault fault, Supplier<Api.Response> request) {
    lake.create("t");
    PROXY.onNextCommit(fault);
    Api.Response reply = request.get();
    assertThat(PROXY.faultIsPending()).isFalse();
    return reply;
  }

  private Api.Response commitToBoth() {
    List<MetadataUpdate> set = List.of(new MetadataUpdate.SetProperties(Map.of("k", "v")));
    var changes = List.of(Lake.change("t", List.of(), set), Lake.change("u", List.of(), set));
    return lake.api().post("/transactions/commit", Map.of("table-changes", changes));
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

  @Test
  void readsBackACreate() {
    String file =
        with(Fault.LOSE_ANSWER, () -> lake.create(Lake.table("new"))).ok().at("/metadata-location");

    assertThat(lake.load("new").ok().at("/metadata-location")).isEqualTo(file);
  }

  @Test
  void keepsTheFileOfACreateWhoseCommitIsLost() {
    with(Fault.LOSE_COMMIT, () -> lake.create(Lake.table("new"))).refused(500, "Load the table");

    lake.load("new").refused(404);
    assertThat(lake.files()).hasSize(2);
  }

  @Test
  void readsBackACommitToTwoTables() {
    lake.create("u");
    with(Fault.LOSE_ANSWER, this::commitToBoth).ok();

    assertThat(lake.load("t").at("/metadata/properties/k")).isEqualTo("v");
    assertThat(lake.load("u").at("/metadata/properties/k")).isEqualTo("v");
  }

  @Test
  void keepsBothFilesWhenTheCommitToTwoTablesIsLost() {
    lake.create("u");
    with(Fault.LOSE_COMMIT, this::commitToBoth).refused(500, "Load the table");

    assertThat(lake.load("t").ok().at("/metadata/properties/k")).isEmpty();
    assertThat(lake.load("u").ok().at("/metadata/properties/k")).isEmpty();
    assertThat(lake.files()).hasSize(4);
  }

  @Test
  void readsBackARenameAndANewNamespace() {
    with(Fault.LOSE_ANSWER, () -> lake.rename("t", "moved")).ok();
    with(Fault.LOSE_ANSWER, () -> lake.api().post("/namespaces", "{`namespace`:[`more`]}")).ok();

    lake.load("moved").ok();
    lake.api().get("/namespaces/more").ok();
  }
}
