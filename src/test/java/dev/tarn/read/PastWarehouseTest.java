package dev.tarn.read;

import static dev.tarn.testing.Lake.TABLES;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import dev.tarn.change.ChangeLog;
import dev.tarn.db.Database;
import dev.tarn.db.DatabaseUrl;
import dev.tarn.testing.Api;
import dev.tarn.testing.Bucket;
import dev.tarn.testing.Lake;
import dev.tarn.testing.TestPostgres;
import dev.tarn.testing.TestServer;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.Table;
import org.apache.iceberg.rest.RESTCatalog;
import org.junit.jupiter.api.Test;

class PastWarehouseTest {
  private static final TestServer SERVER = TestServer.shared();

  private final Lake lake = SERVER.newBucketLake();

  private static List<String> tables(Lake at) {
    return at.api().get(TABLES).ok().json().findValuesAsText("name");
  }

  private static Api.Response config(Lake as, String warehouse) {
    return as.server()
        .anonymous()
        .as(as.token())
        .with("x-goog-user-project", "p")
        .get("/iceberg/v1/restcatalog/v1/config?warehouse=" + Api.encode(warehouse));
  }

  private void move(String table, String namespace) {
    lake.api()
        .post(
            "/tables/rename",
            "{`source`:{`namespace`:[`ns`],`name`:`%1$s`},`destination`:{`namespace`:[`%2$s`],`name`:`%1$s`}}"
                .formatted(table, namespace))
        .ok();
  }

  /** Every name leads where it did, after each of a seeded run of changes to a few names. */
  @Test
  void everyMomentShowsWhatThePresentShowedThen() {
    Lake files = SERVER.newLocalLake();
    Random random = new Random(7);
    List<String> names = List.of("a", "b", "c");
    Function<Lake, List<Object>> look =
        at ->
            List.of(
                tables(at),
                names.stream().map(name -> at.load(name).at("/metadata-location")).toList());
    Map<Instant, List<Object>> seen = new LinkedHashMap<>();
    for (int step = 0; step < 60; step++) {
      String name = names.get(random.nextInt(3));
      switch (random.nextInt(5)) {
        case 0, 1 -> files.create(Lake.table(name));
        case 2 -> files.rename(name, names.get(random.nextInt(3)));
        case 3 -> files.setProperty(name, "step", "" + step);
        default -> files.api().delete(TABLES + "/" + name);
      }
      seen.put(Instant.now(), look.apply(files));
    }
    assertThat(Set.copyOf(seen.values())).hasSizeGreaterThan(20);
    seen.forEach((moment, then) -> assertThat(look.apply(files.asOf(moment))).isEqualTo(then));
  }

  @Test
  void icebergsClientReadsTablesViewsAndNamespacesAsTheyWere() {
    Table table = lake.newTable("t");
    String first = Lake.append(table).location();
    lake.withNamespace("ns", "inner").api().post("/namespaces/ns/views", Lake.view("v")).ok();
    lake.api().post("/namespaces/ns/properties", "{`updates`:{`owner`:`ana`}}").ok();
    Instant then = Instant.now();
    Lake.append(table);
    lake.rename("t", "u").ok();
    lake.api().delete("/namespaces/ns/views/v").ok();
    lake.api().delete("/namespaces/ns%1Finner").ok();
    lake.withNamespace("later")
        .api()
        .post("/namespaces/ns/properties", "{`updates`:{`owner`:`bo`}}")
        .ok();

    RESTCatalog past = lake.asOf(then).client();
    var ns = Lake.name("t").namespace();
    assertThat(Lake.contents(past.loadTable(Lake.name("t")))).containsExactly(first);
    assertThat(past.tableExists(Lake.name("u"))).isFalse();
    assertThat(past.tableExists(Lake.name("v"))).isFalse();
    assertThat(past.listViews(ns)).containsExactly(Lake.name("v"));
    assertThat(past.loadView(Lake.name("v")).sqlFor("spark").sql()).isEqualTo("select 1");
    assertThat(past.listNamespaces()).containsExactly(ns);
    assertThat(past.listNamespaces(ns)).map(Object::toString).containsExactly("ns.inner");
    assertThat(past.loadNamespaceMetadata(ns))
        .containsEntry("owner", "ana")
        .containsKey("location");
  }

  @Test
  void takesEveryFormOfWarehouseAndNamesTheRangeThatWorks() {
    Instant now = Instant.now();
    String inOslo = now.atOffset(ZoneOffset.ofHours(1)).toString();
    for (String warehouse :
        List.of(lake.location(), lake.location() + "/", lake.id(), "bl://" + lake.prefix())) {
      for (String time :
          List.of(now.toString(), inOslo, inOslo.replace('+', ' ').replace('T', ' ') + "/ ")) {
        assertThat(config(lake, warehouse + "@" + time).ok().at("/overrides/prefix"))
            .isEqualTo(lake.prefix() + "@" + now);
      }
    }
    config(lake.asNew("viewer", ""), "@" + now).ok();
    config(lake, lake.id() + "@yesterday").refused(400, "2026-03-01T09:40:00Z");
    config(lake, lake.id() + "@2999-01-01T00:00:00Z").refused(400, "in the future");
    String range =
        config(lake, lake.id() + "@2001-01-01T00:00:00Z")
            .refused(400, "before the change log")
            .message();
    for (String end : range.replaceAll(".* from |\\.$", "").split(" to ", -1)) {
      config(lake, lake.id() + "@" + end).ok();
    }
    lake.asOf(Instant.EPOCH).load("t").refused(400, "before the change log");
  }

  @Test
  void refusesEveryWriteAndVendsOnlyToReadEvenWhenRenewed() {
    Table table = lake.newTable("t");
    String file = Lake.append(table).location();
    Lake past = lake.asOf(Instant.now());
    past.setProperty("t", "k", "v").refused(400, "read-only");
    past.create(Lake.table("u")).refused(400, "read-only");
    past.rename("t", "u").refused(400, "read-only");
    past.api().delete(TABLES + "/t?purgeRequested=true").refused(400, "read-only");
    past.api().post("/namespaces", "{`namespace`:[`other`]}").refused(400, "read-only");
    past.tarn().get(TABLES + "/t/history").refused(400, "read-only");
    lake.rename("t", "u").ok();

    Api.Response loaded = past.load("t");
    String endpoint = loaded.at("/config/gcs.oauth2.refresh-credentials-endpoint");
    for (Api.Response reply :
        List.of(loaded, SERVER.admin().get("/iceberg/v1/restcatalog/" + endpoint))) {
      Bucket bucket = Bucket.vendedIn(reply);
      assertThat(List.of(bucket.read(file), bucket.write(file + "2"), bucket.delete(file)))
          .containsExactly(200, 403, 403);
    }
  }

  @Test
  void accessGoesByWhereTheTableIsToday() {
    Stream.of("moved", "dropped", "stays").forEach(lake::create);
    lake.withNamespace("secret");
    Lake viewer = lake.asNew("viewer", "/namespaces/ns");
    Lake ofDropped = lake.asNew("admin", TABLES + "/dropped");
    Instant then = Instant.now();
    move("moved", "secret");
    lake.api().delete(TABLES + "/dropped").ok();
    lake.create("moved");
    lake.asOf(then).load("moved").ok();

    assertThat(tables(viewer.asOf(then))).containsExactly("dropped", "stays");
    viewer.asOf(then).load("moved").refused(404);
    viewer.asOf(then).api().get(TABLES + "/moved/credentials").refused(404);
    viewer.asOf(then).api().get("/namespaces/secret").refused(404);
    viewer.asOf(then).load("dropped").refused(403, "dropped since");
    lake.asNew("admin", TABLES + "/moved").asOf(then).load("moved").refused(404);
    lake.asNew("viewer", "/namespaces/secret").asOf(then).load("moved").ok();
    Bucket.vendedIn(lake.asNew("editor", "/namespaces/ns").asOf(then).load("dropped"));
    ofDropped.asOf(then).load("dropped").refused(404);
    assertThat(lake.asNew("metadataViewer", "").asOf(then).load("stays").ok().text())
        .doesNotContain("oauth2");
  }

  @Test
  void aDroppedTablesFolderWaitsForTheTokensOfItsPastAndIsThenNoLongerVended() {
    String folder = lake.create("t").at("/metadata/location");
    Lake past = lake.asOf(Instant.now());
    lake.api().delete(TABLES + "/t").ok();
    Runnable twoHoursPass =
        () ->
            SERVER
                .database()
                .useHandle(
                    sql ->
                        sql.execute(
                            "update entry set released_at = released_at - interval '2 hours', late_token_at = late_token_at - interval '2 hours' where starts_with(metadata_location, ?)",
                            folder));
    twoHoursPass.run();
    Bucket.vendedIn(past.load("t"));

    Lake other = lake.asNew("admin", "");
    other.create(Lake.table("u").put("location", folder)).refused(400, "tokens may still work");
    twoHoursPass.run();
    other.create(Lake.table("u").put("location", folder)).ok();
    past.load("t").refused(410, "no longer its own");
    past.api().get(TABLES + "/t/credentials").refused(410);
  }

  @Test
  void saysSoWhenTheFilesAreGone() {
    Lake eager = TestServer.withoutDeletionDelay().newBucketLake();
    Table table = eager.newTable("expired");
    Lake.append(table);
    eager.create("purged");
    Lake past = eager.asOf(Instant.now());
    past.load("expired").ok();

    Lake.append(table);
    eager.tarn().send("PUT", TABLES + "/expired/retention", "{`keepSnapshots`:1}").ok();
    eager.tarn().post(TABLES + "/expired:maintain", "{}").ok();
    eager.api().delete(TABLES + "/purged?purgeRequested=true").ok();
    past.load("expired").refused(410, "are gone");
    assertThatThrownBy(() -> past.client().loadTable(Lake.name("purged")))
        .hasMessageContaining("files are gone");
  }

  @Test
  void readsASnapshotThatWasRetiredForHeadroom() {
    lake.patch("{`max-metadata-bytes`:12000}").ok();
    Table table = lake.newTable("t");
    table
        .updateProperties()
        .set("write.metadata.previous-versions-max", "2")
        .set("gcp.biglake.table-management.enabled", "true")
        .commit();
    DataFile first = Lake.append(table);
    long snapshot = table.currentSnapshot().snapshotId();
    Instant then = Instant.now();
    table.newDelete().deleteFile(first).commit();
    IntStream.range(0, 25).forEach(i -> Lake.append(table));
    lake.tarn().post(TABLES + "/t:maintain", "{}").ok();

    table.refresh();
    assertThat(table.snapshot(snapshot)).isNull();
    Table past = lake.asOf(then).client().loadTable(Lake.name("t"));
    assertThat(Lake.contents(past)).containsExactly(first.location());
    assertThat(past.io().newInputFile(first.location()).exists()).isTrue();
  }

  /** Each moment is read while it is the present's edge, and again when all has settled. */
  @Test
  void noMomentShowsHalfOfATransactionThatMovesRows() {
    Lake files = SERVER.newLocalLake();
    RESTCatalog client = files.client();
    Table left = client.createTable(Lake.name("left"), Lake.SCHEMA);
    Table right = client.createTable(Lake.name("right"), Lake.SCHEMA);
    List<DataFile> rows = IntStream.range(0, 20).mapToObj(i -> Lake.append(left)).toList();
    CompletableFuture<Void> moving =
        CompletableFuture.runAsync(
            () -> {
              for (DataFile row : rows) {
                left.refresh();
                right.refresh();
                var changes =
                    List.of(
                        Lake.appendRequest("left", left.newDelete().deleteFile(row).apply()),
                        Lake.appendRequest(
                            "right",
                            right.newFastAppend().appendFile(Lake.dataFile(right)).apply()));
                files.api().post("/transactions/commit", Map.of("table-changes", changes)).ok();
              }
            });
    Function<Instant, List<Integer>> count =
        moment ->
            Stream.of("left", "right")
                .map(
                    name -> {
                      JsonNode table =
                          files
                              .asOf(moment)
                              .api()
                              .get(TABLES + "/" + name + "?snapshots=refs")
                              .ok()
                              .json();
                      return table.at("/metadata/snapshots/0/summary/total-records").asInt();
                    })
                .toList();
    Map<Instant, List<Integer>> seen = new HashMap<>();
    while (!moving.isDone()) {
      seen.computeIfAbsent(Instant.now(), count);
    }
    moving.join();
    List<Instant> commits =
        files.tarn().get(TABLES + "/right/history").json().findValuesAsText("time").stream()
            .limit(20)
            .map(Instant::parse)
            .toList();
    commits.forEach(
        time ->
            List.of(time, time.minusNanos(1000))
                .forEach(edge -> seen.computeIfAbsent(edge, count)));

    assertThat(Set.copyOf(seen.values())).hasSizeGreaterThan(10);
    seen.forEach(
        (moment, counts) -> {
          assertThat(counts.get(0) + counts.get(1)).as("rows at %s", moment).isEqualTo(20);
          assertThat(count.apply(moment)).isEqualTo(counts);
        });
  }

  @Test
  void readsFromTheBaselinesOfAnExpiredLogWithoutSecretsAndWithDeletingOff() {
    String url = TestPostgres.newDatabase();
    try (TestServer server = new TestServer(url);
        Database database = Database.open(DatabaseUrl.parse(url), "")) {
      Lake old = server.newLocalLake();
      String folder = old.location() + "/ns/t";
      old.register("t", old.writeMetadata(folder, folder, Map.of("token", "hunter2"))).ok();
      old.create("first");
      old.setProperty("first", "k", "v").ok();
      old.rename("first", "second").ok();
      ChangeLog log = new ChangeLog(database);
      log.number();
      server
          .database()
          .useHandle(
              sql ->
                  sql.execute(
                      """
          update change_log set at = at - interval '40 days', properties = properties || '{"password": "hunter2"}';
          update change_head set start_time = start_time - interval '41 days'
          """));
      old.setProperty("second", "k", "later").ok();
      log.expire();

      Lake past = old.asOf(Instant.now().minus(Duration.ofDays(29)));
      assertThat(tables(past)).containsExactly("second", "t");
      assertThat(past.load("second").at("/metadata/properties/k")).isEqualTo("v");
      assertThat(past.load("second").at("/metadata/properties/gc.enabled")).isEqualTo("false");
      assertThat(past.load("second").at("/metadata/location"))
          .isEqualTo(old.load("second").at("/metadata/location") + "/.past");
      assertThat(past.load("t").ok().text() + past.api().get("/namespaces/ns").ok().text())
          .doesNotContain("hunter2");
      assertThat(old.load("t").ok().text()).doesNotContain("gc.enabled");
    }
  }
}
