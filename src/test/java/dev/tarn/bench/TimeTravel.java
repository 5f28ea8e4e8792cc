package dev.tarn.bench;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.tarn.bench.Row.Target;
import dev.tarn.cli.bench.Result;
import dev.tarn.cli.bench.Trial;
import dev.tarn.testing.Lake;
import dev.tarn.testing.LocalFileIO;
import dev.tarn.testing.Scratch;
import dev.tarn.testing.TestPostgres;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.IntConsumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.rest.RESTCatalog;
import org.jdbi.v3.core.Handle;

/**
 * Whether a long log shows in a past load, and the number of tables in a roll-back's memory or
 * time.
 */
record TimeTravel(Plan plan) {
  private static final int COMMITS_TO_A_TABLE = 200;
  private static final int WRITERS = 4;

  /** Together the tables' metadata is larger than the heap. */
  private static final Map<String, String> PADDING = Map.of("padding", "x".repeat(30_000));

  private static final String COMMITS =
      """
      insert into change_pending (transaction_id, member, action, kind, catalog_id, subject_id, parent_id,
          ancestor_ids, namespace, name, version, metadata_location, metadata_sha256, metadata_bytes, details)
      select gen_random_uuid(), updated_by, 'COMMIT', kind, e.catalog_id, e.id, n.id,
             array[e.catalog_id, e.catalog_id, n.id, e.id], n.levels, e.name, version,
             metadata_location || ?, metadata_sha256, metadata_bytes,
             '{"summary": "set-properties", "redescribes": false, "addedSnapshotIds": []}'
      from entry e join namespace n on n.id = e.namespace_id where e.name <> 'model'
      """;

  /** The moment lies in the middle of the log, and every table had another metadata file then. */
  List<Row> pastLoads() {
    try (PackagedTarn tarn = new PackagedTarn("past", plan.jvm());
        Handle sql = TestPostgres.connect(tarn.database()).open()) {
      int tables = plan.tables() / COMMITS_TO_A_TABLE;
      Fill fill = Fill.of(tarn, tables, 10);
      List<String> paths = fill.loadable(tables);
      for (String file :
          sql.select("select metadata_location from entry").mapTo(String.class).list()) {
        fill.lake()
            .write(
                file + ".old",
                Scratch.unchecked(() -> Files.readString(LocalFileIO.file(file).toPath())));
      }
      commitToAll(sql, ".old");
      Instant moment = Instant.now();
      commitToAll(sql, "");
      sql.execute("vacuum analyze");
      sql.execute("checkpoint");
      assertThat(fill.lake().asOf(moment).api().get(paths.get(0)).ok().at("/metadata-location"))
          .endsWith(".old");

      Contender present = tarn.serving("present", fill.lake());
      Contender past =
          new Contender(
              "Tarn", present.jvm(), present.endpoint(), present.warehouse() + "@" + moment);
      Heat heat =
          new Heat(
              String.format(Locale.ROOT, "Past load at %,d changes", plan.tables()),
              List.of(past, present),
              each ->
                  Trial.reading(
                      each.endpoint(),
                      paths.stream()
                          .map(path -> each.warehouse().replace("bl:/", "/v1") + path)
                          .toList(),
                      plan.connections()));
      Heat.run(plan, List.of(heat));
      return Stream.concat(
              Stream.of(
                  heat.row("p50 ms", Result::p50Ms, Target.ratioAtMost(1.5)), heat.rate(null)),
              heat.anyErrors())
          .toList();
    }
  }

  /** Returns once the log's followers have caught up, so that they take no time from the loads. */
  private static void commitToAll(Handle sql, String suffix) {
    for (int i = 0; i < COMMITS_TO_A_TABLE / 2; i++) {
      sql.execute(COMMITS, suffix);
    }
    String caughtUp =
        "select not exists (select from change_pending) and not exists (select from change_cursor, change_head where position < last_position)";
    await()
        .atMost(Duration.ofHours(1))
        .pollInSameThread()
        .until(() -> sql.select(caughtUp).mapTo(Boolean.class).one());
  }

  List<Row> rollBacks() throws IOException, InterruptedException {
    int tables = plan.tables() / 100;
    try (PackagedTarn tarn =
        new PackagedTarn("roll-back", plan.jvm() + " -Xmx256m -XX:+ExitOnOutOfMemoryError")) {
      // The first run is for the compiler.
      rollBack(tarn, tables / 10);
      double small = rollBack(tarn, tables / 10);
      double large = rollBack(tarn, tables);
      return List.of(
          new Row(
              String.format(Locale.ROOT, "Roll back %,d tables on a 256 MB heap", tables),
              "s",
              List.of(new Series("Tarn", large), new Series("a tenth as many", small)),
              Target.ratioAtMost(12)));
    }
  }

  /** Every table loses its rows. Besides, a third are renamed, and a third dropped. */
  private static double rollBack(PackagedTarn tarn, int tables)
      throws IOException, InterruptedException {
    Lake lake = tarn.newLocalLake();
    RESTCatalog client = lake.client();
    forEach(
        tables,
        i ->
            Lake.append(
                client
                    .buildTable(Lake.name("t" + i), Lake.SCHEMA)
                    .withProperties(PADDING)
                    .create()));
    Instant time = Instant.now();
    forEach(
        tables,
        i -> {
          client
              .loadTable(Lake.name("t" + i))
              .newDelete()
              .deleteFromRowFilter(Expressions.alwaysTrue())
              .commit();
          if (i % 3 == 1) {
            lake.rename("t" + i, "renamed" + i).ok();
          } else if (i % 3 == 2) {
            client.dropTable(Lake.name("t" + i), false);
          }
        });
    // Not through Api, whose patience a slow machine would outlast.
    HttpRequest request =
        HttpRequest.newBuilder(URI.create(lake.tarn().base() + ":rollback"))
            .header("Authorization", "Bearer " + lake.asNew("editor", "").token())
            .POST(HttpRequest.BodyPublishers.ofString("{\"time\":\"" + time + "\"}"))
            .version(HttpClient.Version.HTTP_1_1)
            .build();
    long start = System.nanoTime();
    HttpResponse<String> reply =
        HttpClient.newHttpClient().send(request, HttpResponse.BodyHandlers.ofString());
    double seconds = (System.nanoTime() - start) / 1e9;
    assertThat(reply.statusCode()).as(reply.body()).isEqualTo(200);
    forEach(
        tables,
        i ->
            assertThat(client.loadTable(Lake.name("t" + i)).currentSnapshot().operation())
                .isEqualTo("append"));
    return seconds;
  }

  private static void forEach(int tables, IntConsumer work) {
    Scratch.inParallel(
        WRITERS,
        writer -> {
          IntStream.range(0, tables).filter(i -> i % WRITERS == writer).forEach(work);
          return true;
        });
  }
}
