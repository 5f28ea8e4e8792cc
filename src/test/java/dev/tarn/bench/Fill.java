package dev.tarn.bench;

import dev.tarn.testing.Lake;
import dev.tarn.testing.LocalFileIO;
import dev.tarn.testing.Scratch;
import dev.tarn.testing.TestPostgres;
import java.nio.file.Files;
import java.util.List;
import java.util.Locale;
import org.jdbi.v3.core.Handle;

/**
 * A catalog filled by SQL with the entries, claims and history that creates would have left. Its
 * tables are copies of one that was really created, and only those that {@link #loadable} picks get
 * their file.
 */
record Fill(PackagedTarn tarn, Lake lake, int tables) {
  private static final String ENTRIES =
      """
      insert into entry (id, catalog_id, namespace_id, name, kind, state, version,
        metadata_location, metadata_sha256, metadata_bytes, updated_by)
      select gen_random_uuid(), n.catalog_id, n.id, t.name, model.kind, model.state, model.version,
        n.prefix || t.name || '-' || left(md5(i::text), 8) || '/metadata/00000-' || gen_random_uuid() || '.metadata.json',
        model.metadata_sha256, model.metadata_bytes, model.updated_by
      from generate_series(0, :tables - 1) i
        cross join lateral (select 'events_' || left(md5('name' || i), 16) as name) t
        join namespace n on n.name = 'ns' || i % :namespaces
        join entry model on model.name = 'model'
      """;
  private static final String CLAIMS =
      """
      insert into claim (prefix, entry_id)
      select split_part(metadata_location, '/metadata/00000-', 1) || '/', id
      from entry where name <> 'model'
      """;
  private static final String HISTORY =
      """
      insert into change_pending (transaction_id, member, action, kind, catalog_id, subject_id, parent_id,
        ancestor_ids, namespace, name, version, metadata_location, metadata_sha256, metadata_bytes, details)
      select gen_random_uuid(), updated_by, 'CREATE', kind, e.catalog_id, e.id, n.id,
             array[e.catalog_id, e.catalog_id, n.id, e.id], n.levels, e.name, version,
             metadata_location, metadata_sha256, metadata_bytes,
             '{"summary": "create", "redescribes": false, "addedSnapshotIds": []}'
      from entry e join namespace n on n.id = e.namespace_id where e.name <> 'model' order by e.id
      """;

  /** Spreads the tables over the namespaces {@code ns0}, {@code ns1} and so on. */
  static Fill of(PackagedTarn tarn, int tables, int namespaces) {
    Fill fill = new Fill(tarn, tarn.newLocalLake(), tables);
    System.out.println("Filling a catalog with " + fill.label());
    fill.lake.create("model");
    for (int i = 0; i < namespaces; i++) {
      fill.lake.withNamespace("ns" + i);
    }
    try (Handle sql = TestPostgres.connect(tarn.database()).open()) {
      // Skips the checks of foreign keys, which would take longer than the inserts.
      sql.execute("set session_replication_role = replica");
      sql.createUpdate(ENTRIES).bind("tables", tables).bind("namespaces", namespaces).execute();
      sql.execute(CLAIMS);
      sql.execute(HISTORY);
      // Postgres would otherwise do both during the measurement.
      sql.execute("vacuum analyze");
      sql.execute("checkpoint");
    }
    return fill;
  }

  String label() {
    return String.format(Locale.ROOT, "%,d tables", tables);
  }

  /** Writes the metadata of that many tables, picked at random, and returns their paths. */
  List<String> loadable(int count) {
    var model = LocalFileIO.file(lake.load("model").ok().at("/metadata-location")).toPath();
    String metadata = Scratch.unchecked(() -> Files.readString(model));
    try (Handle sql = TestPostgres.connect(tarn.database()).open()) {
      return sql.select(
              """
              select n.name, e.name, e.metadata_location
              from entry e join namespace n on n.id = e.namespace_id
              where e.name <> 'model' order by e.id limit ?
              """,
              count)
          .map(
              (row, context) -> {
                lake.write(row.getString(3), metadata);
                return "/namespaces/" + row.getString(1) + "/tables/" + row.getString(2);
              })
          .list();
    }
  }
}
