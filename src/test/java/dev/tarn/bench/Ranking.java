package dev.tarn.bench;

import static org.awaitility.Awaitility.await;

import com.google.common.collect.ImmutableMap;
import dev.tarn.bench.Browsing.Ask;
import dev.tarn.testing.Lake;
import dev.tarn.testing.TestPostgres;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.jdbi.v3.core.Handle;

/** Whether the number of tables shows in the time that the first page of health takes. */
record Ranking(Plan plan) {
  private static final int NAMESPACES = 5;

  /** A commit to each table, which leaves it with 20 to 10,000 small files. */
  private static final String COMMITS =
      """
      insert into change_pending (transaction_id, member, action, kind, catalog_id, subject_id, parent_id,
        ancestor_ids, namespace, name, version, metadata_location, metadata_sha256, metadata_bytes, details)
      select gen_random_uuid(), updated_by, 'COMMIT', kind, e.catalog_id, e.id, n.id,
        array[e.catalog_id, e.catalog_id, n.id, e.id], n.levels, e.name, version,
        metadata_location, metadata_sha256, metadata_bytes,
        jsonb_build_object('summary', 'append', 'redescribes', false, 'addedSnapshotIds', '[]'::jsonb, 'figures',
          jsonb_build_object('dataFiles', 20 + (random() * 9980)::int, 'fileBytes', 1000000, 'manifests', 1, 'targetFileBytes', 536870912))
      from entry e join namespace n on n.id = e.namespace_id where e.name <> 'model'
      """;

  List<Row> measure() {
    try (PackagedTarn large = new PackagedTarn("health-large", plan.jvm());
        PackagedTarn small = new PackagedTarn("health-small", plan.jvm())) {
      List<Fill> fills =
          List.of(fill(large, plan.tables() / 10), fill(small, plan.tables() / 1000));
      return new Browsing(plan)
          .compare(
              fills.stream().map(Fill::label).toList(),
              fills.stream().map(Ranking::works).toList(),
              1.5);
    }
  }

  /** Returns when the server has ranked every table. */
  private static Fill fill(PackagedTarn tarn, int tables) {
    Fill fill = Fill.of(tarn, tables, NAMESPACES);
    try (Handle sql = TestPostgres.connect(tarn.database()).open()) {
      sql.execute(COMMITS);
      await()
          .atMost(Duration.ofHours(1))
          .pollInterval(Duration.ofSeconds(1))
          .until(
              () ->
                  sql.select("select count(*) from table_health where score > 0")
                          .mapTo(Integer.class)
                          .one()
                      == tables);
      // Postgres would otherwise do both during the measurement.
      sql.execute("vacuum analyze");
      sql.execute("checkpoint");
    }
    return fill;
  }

  private static Map<String, List<Ask>> works(Fill fill) {
    return ImmutableMap.of(
        "First page of health",
        firstPage(fill.lake().asNew("metadataViewer", "")),
        "The same, by a caller who sees one namespace",
        firstPage(fill.lake().asNew("metadataViewer", "/namespaces/ns0")));
  }

  private static List<Ask> firstPage(Lake as) {
    return List.of(
        Browsing.api(as, "/tarn/v1/" + as.prefix() + "/health?pageSize=100", "SMALL_FILES"));
  }
}
