package dev.tarn.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tarn.testing.Lake;
import dev.tarn.testing.TestServer;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class TimeTravelCommandsTest {
  private final Lake lake = TestServer.shared().newLocalLake();
  private final Cli tarn = Cli.of(TestServer.shared());

  @Test
  void rollsEachKindBackAndPrintsTheCommandThatUndoesIt() {
    lake.create("t");
    lake.api().post("/namespaces/ns/views", Lake.view("v")).ok();
    Instant time = Instant.now();
    lake.setProperty("t", "k", "v").ok();
    lake.api().delete("/namespaces/ns/views/v").ok();
    Map<String, List<String>> expected =
        Map.of(
            "catalogs rollback %s", List.of("table.commit", "view.restore"),
            "catalogs rollback %s --exclude ns.t", List.of("view.restore"),
            "namespaces rollback ns --catalog %s", List.of("table.commit", "view.restore"),
            "tables rollback t --namespace ns --catalog %s", List.of("table.commit"),
            "views rollback v --namespace ns --catalog %s", List.of("view.restore"));
    expected.forEach(
        (command, steps) -> {
          String line = command + " --to-time %s --format value(type)";
          assertThat(tarn.run(line + " --dry-run", lake.id(), time).lines()).isEqualTo(steps);
          Cli.Result done = tarn.run(line, lake.id(), time);
          assertThat(done.lines()).isEqualTo(steps);
          assertThat(done.err()).contains("The time is " + time, " ago)");
          tarn.run(done.err().substring(done.err().indexOf("undo it: tarn ") + 14).strip()).ok();
        });
    assertThat(lake.load("t").at("/metadata/properties/k")).isEqualTo("v");
    lake.api().get("/namespaces/ns/views/v").refused(404);
  }

  @Test
  void showsThePlanBeforeItAsksAndRefusesFlagsThatDoNotGoTogether() {
    lake.create("t");
    Instant time = Instant.now();
    lake.setProperty("t", "k", "v").ok();
    String table = lake.prefix() + "/namespaces/ns/tables/t";

    Cli.Result declined = tarn.answering("n").run("tables rollback %s --to-time %s", table, time);
    assertThat(declined.out()).contains("ns.t", "Return its properties");
    tarn.run("tables rollback %s --to-version 1 --dry-run", table).failed(2, "--to-time");
    tarn.run("tables rollback %s", table).failed(2, "--to-version");
    tarn.run("catalogs rollback %s", lake.id()).failed(2, "--to-time");
    assertThat(lake.load("t").at("/metadata/properties/k")).isEqualTo("v");

    tarn.answering("y").run("tables rollback %s --to-time %s", table, time).ok();
    assertThat(lake.load("t").at("/metadata/properties/k")).isEmpty();
  }

  @Test
  void printsTheSettingsOfAPastWarehouse() {
    Instant time = Instant.now();
    for (String engine : List.of("spark", "trino", "pyiceberg", "duckdb")) {
      Cli.Result config = tarn.run("config %s %s --as-of %s", engine, lake.id(), time).ok();
      assertThat(config.out()).contains(lake.prefix() + "@" + time);
      assertThat(config.err()).contains("as of " + time);
    }
    tarn.run("config spark %s --as-of 2001-01-01", lake.id()).failed(1, "Choose a time from");
  }
}
