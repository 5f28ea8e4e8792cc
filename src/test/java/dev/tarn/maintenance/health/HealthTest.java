package dev.tarn.maintenance.health;

import static dev.tarn.testing.Deployment.GOOGLE;
import static dev.tarn.testing.Lake.TABLES;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import dev.tarn.console.Visitor;
import dev.tarn.http.Paging;
import dev.tarn.testing.Api;
import dev.tarn.testing.Deployment;
import dev.tarn.testing.Lake;
import dev.tarn.testing.LocalFileIO;
import dev.tarn.testing.Scratch;
import dev.tarn.testing.TestPostgres;
import dev.tarn.testing.TestServer;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.function.LongSupplier;
import java.util.stream.IntStream;
import org.apache.iceberg.AppendFiles;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DataFiles;
import org.apache.iceberg.ManifestFiles;
import org.apache.iceberg.ManifestWriter;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Table;
import org.apache.iceberg.UpdateRequirement;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.rest.RESTCatalog;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("slow")
class HealthTest {
  private static final long GIB = 1L << 30;
  private static final TestServer SERVER = TestServer.shared();

  private final Lake lake = SERVER.newLocalLake();

  /** Appends files that are only named, spread over that many partitions if the table has any. */
  private static Table fill(Table table, int files, long bytes, int partitions) {
    AppendFiles append = table.newFastAppend();
    for (int i = 0; i < files; i++) {
      DataFiles.Builder file =
          DataFiles.builder(table.spec())
              .withPath(table.location() + "/data/" + UUID.randomUUID() + ".parquet")
              .withFileSizeInBytes(bytes)
              .withRecordCount(1);
      append.appendFile(
          (table.spec().isPartitioned() ? file.withPartitionPath("id=" + i % partitions) : file)
              .build());
    }
    append.commit();
    return table;
  }

  private Table small(String name, int files) {
    Table table = lake.newTable(name);
    AppendFiles append = table.newFastAppend();
    IntStream.range(0, files).forEach(i -> append.appendFile(Lake.dataFile(table)));
    append.commit();
    return table;
  }

  private Table partitioned(String name) {
    return lake.client()
        .createTable(
            Lake.name(name),
            Lake.SCHEMA,
            PartitionSpec.builderFor(Lake.SCHEMA).identity("id").build());
  }

  private static List<String> findings(JsonNode page) {
    return page.get("tables")
        .valueStream()
        .map(
            table ->
                table.get("name").asText() + " " + String.join(" ", table.findValuesAsText("kind")))
        .toList();
  }

  /** Waits until the ranking is this, each table given as its name and its kinds of finding. */
  private static Api.Response awaitRanking(Lake as, String... expected) {
    await()
        .atMost(Duration.ofSeconds(25))
        .untilAsserted(
            () ->
                assertThat(findings(as.tarn().get("/health").ok().json()))
                    .containsExactly(expected));
    return as.tarn().get("/health");
  }

  private static List<List<String>> pages(Lake as, int size) {
    List<List<String>> pages = new ArrayList<>();
    String token = "";
    do {
      JsonNode page = as.tarn().get("/health?pageSize=" + size + "&pageToken=" + token).ok().json();
      pages.add(page.get("tables").findValuesAsText("name"));
      token = page.path("next-page-token").asText("");
    } while (!token.isEmpty());
    return pages;
  }

  @Test
  void ranksWorstFirstWithAdviceAndCountsInTheMetrics() {
    small("few", 5);
    fill(lake.newTable("large"), 200, GIB / 2, 1);
    small("bad", 30);
    small("worse", 300);
    Table deletes = small("deletes", 4);
    IntStream.range(0, 10).forEach(i -> Lake.addDeleteFile(deletes));
    lake.create("full");
    lake.setProperty("full", "padding", "x".repeat(900_000)).ok();

    Api.Response health =
        awaitRanking(
            lake,
            "full METADATA_SIZE",
            "worse SMALL_FILES",
            "deletes DELETE_FILES",
            "bad SMALL_FILES");

    assertThat(health.at("/tables/0/findings/0/advice"))
        .contains("properties", "max-metadata-bytes");
    assertThat(health.at("/tables/1/namespace/0")).isEqualTo("ns");
    assertThat(health.at("/tables/1/findings/0/detail")).contains("300 of 300");
    assertThat(health.at("/tables/1/findings/0/advice")).contains("due", "tarn maintenance sql");
    assertThat(pages(lake, 3)).containsExactly(List.of("full", "worse", "deletes"), List.of("bad"));
    assertThat(SERVER.admin().get("/metrics").text())
        .contains("tarn_health_tables{catalog=\"" + lake.prefix() + "\",kind=\"SMALL_FILES\"} 2.0");
    lake.tarn().get("/health?pageToken=" + Paging.token("x")).refused(400, "page token");

    lake.patch("{`max-metadata-bytes`:4000000}").ok();
    awaitRanking(lake, "worse SMALL_FILES", "deletes DELETE_FILES", "bad SMALL_FILES");
  }

  @Test
  void smallFilesCountOnlyWhereTheyShareAPartition() {
    fill(partitioned("spread"), 200, 100, 200);
    fill(partitioned("crowded"), 60, 100, 3);
    fill(partitioned("pairs"), 200, 100, 100);
    fill(fill(partitioned("mixed"), 20, GIB / 2, 1), 100, 100, 1);

    Api.Response health = awaitRanking(lake, "mixed SMALL_FILES", "crowded SMALL_FILES");

    assertThat(health.at("/tables/0/findings/0/detail")).contains("100 of 120");
    assertThat(health.at("/tables/1/findings/0/detail")).contains("60 of 60");
  }

  @Test
  void findsManyManifestsUntilMaintenanceMergesThem() {
    Table table = lake.newTable("t");
    AppendFiles append = table.newFastAppend();
    for (int i = 0; i < 100; i++) {
      ManifestWriter<DataFile> manifest =
          ManifestFiles.write(
              table.spec(),
              table.io().newOutputFile(table.location() + "/metadata/m" + i + ".avro"));
      manifest.add(
          DataFiles.builder(table.spec())
              .withPath(table.location() + "/data/" + i + ".parquet")
              .withFileSizeInBytes(GIB)
              .withRecordCount(1)
              .build());
      Scratch.unchecked(
          () -> {
            manifest.close();
            return append.appendManifest(manifest.toManifestFile());
          });
    }
    append.commit();
    assertThat(awaitRanking(lake, "t MANIFESTS").text())
        .contains("100 manifests", "set-maintenance");

    lake.tarn().send("PUT", "/maintenance", "{`enabled`:true}").ok();

    awaitRanking(lake);
  }

  @Test
  void followsRegistersRollBacksRenamesAndDrops() {
    fill(small("t", 1), 30, 100, 1);
    small("moved", 40);
    String file = lake.api().post(TABLES + "/moved/unregister", "{}").ok().at("/metadata-location");
    lake.register("registered", file).ok();
    lake.rename("t", "renamed").ok();
    awaitRanking(lake, "registered SMALL_FILES", "renamed SMALL_FILES");

    lake.api().delete(TABLES + "/registered").ok();
    assertThat(pages(lake, 1)).containsExactly(List.of("renamed"));

    lake.tarn().post(TABLES + "/renamed/rollback", "{`version`:2}").ok();
    awaitRanking(lake);

    lake.tarn()
        .post("/dropped/" + lake.tarn().get("/dropped").at("/dropped/0/id") + ":restore", "{}")
        .ok();
    awaitRanking(lake, "registered SMALL_FILES");
  }

  @Test
  void aCallerGetsFullPagesOfTheTablesThatTheyMaySee() {
    lake.withNamespace("team").withNamespace("team", "inner");
    small("hidden", 90);
    small("granted", 50);
    small("also_hidden", 45);
    RESTCatalog client = lake.client();
    fill(client.createTable(TableIdentifier.of("team", "a"), Lake.SCHEMA), 60, 100, 1);
    fill(client.createTable(TableIdentifier.of("team", "inner", "b"), Lake.SCHEMA), 40, 100, 1);
    Deployment.Account account = SERVER.newAccount();
    SERVER.grant(lake.prefix() + "/namespaces/team", "metadataViewer", account.member());
    SERVER.grant(lake.prefix() + TABLES + "/granted", "metadataViewer", account.member());
    Lake member = lake.as(account.secret());
    awaitRanking(member, "a SMALL_FILES", "granted SMALL_FILES", "b SMALL_FILES");

    assertThat(pages(member, 2)).containsExactly(List.of("a", "granted"), List.of("b"));

    client.renameTable(TableIdentifier.of("team", "a"), Lake.name("a"));
    assertThat(pages(member, 2)).containsExactly(List.of("granted", "b"));
  }

  @Test
  void rankingOpensNoFile() {
    Lake bucket = SERVER.newBucketLake();
    Table table = bucket.newTable("t");
    await().until(() -> !bucket.tarn().get("/search?q=id").json().get("hits").isEmpty());
    fill(table, 30, 100, 1);
    LongSupplier calls =
        () ->
            GOOGLE.calls().stream()
                .filter(call -> call.target().startsWith(bucket.location()))
                .count();
    long before = calls.getAsLong();

    awaitRanking(bucket.asNew("metadataViewer", ""), "t SMALL_FILES");

    assertThat(calls.getAsLong()).isEqualTo(before);
  }

  @Test
  void aFullTableIsToldOfTheSwitchAndThenOfItsWindow() {
    lake.patch("{`max-metadata-bytes`:12000}").ok();
    Table table = lake.newTable("t");
    table.updateProperties().set("write.metadata.previous-versions-max", "2").commit();
    assertThatThrownBy(() -> IntStream.range(0, 50).forEach(i -> Lake.append(table)))
        .hasMessageContaining("limit");
    assertThat(awaitRanking(lake, "t METADATA_SIZE").text())
        .contains("CRITICAL", "set-maintenance");

    lake.tarn().send("PUT", "/retention", "{`keepFor`:`86400s`}").ok();
    awaitRanking(lake);

    Lake.append(table);
    assertThat(awaitRanking(lake, "t SHORT_SNAPSHOT_WINDOW").text())
        .contains("0 h 0 min", "max-metadata-bytes");

    lake.patch("{`max-metadata-bytes`:13000}").ok();
    awaitRanking(lake);
  }

  @Test
  void namesAWriterThatKeepsLosingUntilItWinsAgain() {
    lake.create("t");
    lake.create("busy");
    Deployment.Account account = SERVER.newAccount();
    SERVER.grant(lake.prefix(), "editor", account.member());
    Lake writer = lake.as(account.secret());
    for (int i = 0; i < 12; i++) {
      for (String name : List.of("t", "busy")) {
        JsonNode stale =
            Lake.change(
                name, List.of(new UpdateRequirement.AssertRefSnapshotID("main", 7L)), List.of());
        writer.api().post(TABLES + "/" + name, stale).refused(409);
      }
      writer.setProperty("busy", "k", "v" + i).ok();
      lake.setProperty("t", "k", "v" + i).ok();
    }
    assertThat(awaitRanking(lake, "t LOST_COMMITS").text())
        .contains(account.member(), "rebase-appends");

    IntStream.range(0, 5).forEach(i -> writer.setProperty("t", "k", "w" + i).ok());

    awaitRanking(lake);
  }

  @Test
  void saysWhatBlocksMaintenanceOnlyWhereItIsAskedFor() {
    for (String name : List.of("t", "unasked")) {
      lake.create(name);
      lake.setProperty(name, "gc.enabled", "false").ok();
    }
    lake.tarn().post(TABLES + "/unasked:maintain", "{}").ok();
    lake.tarn().send("PUT", TABLES + "/t/maintenance", "{`enabled`:true}").ok();
    assertThat(awaitRanking(lake, "t MAINTENANCE_BLOCKED").text()).contains("gc.enabled=false");

    lake.tarn().delete(TABLES + "/t/maintenance").ok();

    awaitRanking(lake);
  }

  @Test
  void saysWhyMaintenanceKeepsFailingUntilItWorks() throws IOException {
    Path list = LocalFileIO.file(small("t", 1).currentSnapshot().manifestListLocation()).toPath();
    Path aside = Files.move(list, list.resolveSibling("aside"));
    lake.tarn().send("PUT", "/maintenance", "{`enabled`:true}").ok();
    IntStream.range(0, 3).forEach(i -> lake.tarn().post(TABLES + "/t:maintain", "{}").ok());
    assertThat(awaitRanking(lake, "t MAINTENANCE_FAILING").text())
        .contains(list.getFileName().toString());
    assertThat(
            Visitor.signedIn(SERVER, SERVER.token())
                .read("/console/" + lake.prefix() + TABLES + "/t/health"))
        .contains("maintenance failing", "merge manifests", "The last attempt failed");

    Files.move(aside, list);
    lake.tarn().post(TABLES + "/t:maintain", "{}").ok();

    awaitRanking(lake);
    await()
        .untilAsserted(
            () ->
                assertThat(SERVER.admin().get("/metrics").text())
                    .doesNotContain(lake.prefix() + "\",kind"));
  }

  @Test
  void readsEachTableOnceWhenItHasMissedTheirCommits() {
    try (TestServer server = new TestServer(TestPostgres.newDatabase())) {
      Lake old = server.newLocalLake();
      fill(old.newTable("t"), 30, 100, 1);
      awaitRanking(old, "t SMALL_FILES");

      server
          .database()
          .useTransaction(
              sql -> {
                sql.execute("delete from change_cursor where name = 'health'");
                sql.execute("delete from table_health");
              });

      awaitRanking(old, "t SMALL_FILES");
    }
  }
}
