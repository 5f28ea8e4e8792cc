package dev.tarn.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.google.common.util.concurrent.Uninterruptibles;
import dev.tarn.testing.Deployment;
import dev.tarn.testing.Lake;
import dev.tarn.testing.TestServer;
import java.time.Duration;
import java.time.Instant;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.iceberg.Table;
import org.junit.jupiter.api.Test;

class MaintenanceCommandsTest {
  private final TestServer server = TestServer.withoutDeletionDelay();
  private final Cli tarn = Cli.of(server);
  private final Lake lake = server.newBucketLake();
  private final String in = " --catalog " + lake.id();
  private final String inNs = in + " --namespace ns";
  private final Table table = lake.newTable("t");

  @Test
  void setsAndClearsMaintenanceAtEachLevel() {
    String get =
        "tables get-maintenance t --format value(enabled,removeOrphansAfter,inherited)" + inNs;

    tarn.run("catalogs set-maintenance %s --remove-orphans-after 3d", lake.id()).ok();
    tarn.run("namespaces set-maintenance ns --off" + in).ok();
    tarn.run("tables set-maintenance t" + inNs).ok();

    assertThat(tarn.run(get).lines()).containsExactly("true\t\tfalse");
    tarn.run("tables clear-maintenance t" + inNs).ok();
    assertThat(tarn.run(get).lines()).containsExactly("false\t\ttrue");
    tarn.run("namespaces clear-maintenance ns" + in).ok();
    assertThat(tarn.run(get).lines()).containsExactly("true\t259200s\ttrue");
    tarn.run("catalogs clear-maintenance " + lake.id()).ok();
    assertThat(tarn.run("catalogs get-maintenance " + lake.id()).ok().err())
        .contains("No maintenance setting");
    tarn.run("tables set-maintenance t --remove-orphans-after 1h" + inNs).failed(1, "a day");
    tarn.run("tables set-maintenance t --off --remove-orphans-after 3d" + inNs)
        .failed(2, "not both");
  }

  @Test
  void dryRunsChangeNothingAndRunsAreListed() {
    Lake.append(table);
    Lake.append(table);
    assertThat(
            tarn.run(
                    "catalogs set-retention %s --keep-snapshots 1 --dry-run --format value(name,expiredSnapshots,keptSnapshots)",
                    lake.id())
                .lines())
        .containsExactly("t\t1\t1");
    assertThat(tarn.run("tables maintain t" + inNs).ok().err()).contains("Nothing is due");

    // Once its job has run, the table is next looked at ten seconds after a commit.
    tarn.run("tables set-retention t --keep-snapshots 2" + inNs).ok();
    await()
        .until(
            () ->
                lake.tarn()
                        .get(Lake.TABLES + "/t/maintenance/runs")
                        .at("/job/dueTime")
                        .compareTo(Instant.now().plusSeconds(60).toString())
                    > 0);
    Lake.append(table);

    assertThat(tarn.run("tables maintain t --dry-run --format value(task,count)" + inNs).lines())
        .containsExactly("EXPIRE_SNAPSHOTS\t1");
    assertThat(lake.load("t").json().at("/metadata/snapshots")).hasSize(3);
    assertThat(tarn.run("tables maintain t" + inNs).ok().out())
        .contains("EXPIRE_SNAPSHOTS", "1 of 3 snapshots");
    assertThat(lake.load("t").json().at("/metadata/snapshots")).hasSize(2);
    assertThat(tarn.run("tables runs t --format value(task,count)" + inNs).lines())
        .containsExactly("DELETE_EXPIRED_FILES\t1", "EXPIRE_SNAPSHOTS\t1");
  }

  @Test
  void maintainShowsProgressAndFailsWithItsCause() throws Exception {
    Lake.append(table);
    String list = table.currentSnapshot().manifestListLocation();
    AtomicBoolean first = new AtomicBoolean(true);
    try (var unused =
        Deployment.GOOGLE.intercept(
            list,
            (method, file) -> {
              if (first.getAndSet(false)) {
                Uninterruptibles.sleepUninterruptibly(Duration.ofSeconds(3));
              }
              return 403;
            })) {
      tarn.run("tables set-maintenance t" + inNs).ok();

      Cli.Result failed = tarn.run("tables maintain t" + inNs);

      assertThat(failed.code()).isEqualTo(1);
      assertThat(failed.err()).contains("Maintaining, for", "MERGE_MANIFESTS", "failed");
      assertThat(tarn.run("tables runs t --format value(error)" + inNs).lines().get(0))
          .isNotBlank();
    }
    lake.setProperty("t", "gc.enabled", "false").ok();
    tarn.run("tables maintain t" + inNs).failed(1, "gc.enabled=false");
  }

  @Test
  void healthListsTheWorstTables() {
    assertThat(tarn.run("health " + lake.id()).ok().err()).contains("No table");
    lake.create("u");
    lake.setProperty("t", "padding", "x".repeat(900_000)).ok();
    lake.setProperty("u", "padding", "x".repeat(950_000)).ok();

    await()
        .untilAsserted(
            () ->
                assertThat(tarn.run("health --format value(namespace,table,kind)" + in).lines())
                    .containsExactly("ns\tu\tMETADATA_SIZE", "ns\tt\tMETADATA_SIZE"));

    Cli.Result worst = tarn.run("health --limit 1 " + lake.id());
    assertThat(worst.lines())
        .hasSize(2)
        .last()
        .asString()
        .contains("90% of the limit", "max-metadata-bytes");
    assertThat(worst.err()).contains("Raise --limit");
    tarn.run("health").failed(2, "--catalog");
  }
}
