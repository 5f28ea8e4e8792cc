package dev.tarn.db;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tarn.testing.TestPostgres;
import java.util.List;
import java.util.UUID;
import org.jdbi.v3.core.Handle;
import org.junit.jupiter.api.Test;

/** Schema version 6 marked what it imported by UUID and location alone, and borrowed nothing. */
class ImportedTablesUpgradeTest {
  private static final UUID CATALOG = UUID.randomUUID();

  /** An entry, its claim, and the folder of its marked file as the source spelled it. */
  private record Stored(String name, String kind, String state, String claim, String marked) {}

  private static final List<Stored> ENTRIES =
      List.of(
          new Stored("gs", "TABLE", "LIVE", "gs://lake/a/", "gs://lake/a/metadata"),
          new Stored("s3a", "TABLE", "LIVE", "s3://lake/a/", "s3a://lake/a/metadata"),
          new Stored("s3n", "TABLE", "DROPPED", "s3://lake/b/", "s3n://lake/b"),
          new Stored("bucket", "TABLE", "LIVE", "s3://whole/", "s3://whole/metadata"),
          new Stored("abfs", "TABLE", "LIVE", "abfss://c@host/a/", "abfs://c@host/a/metadata"),
          new Stored("file", "TABLE", "LIVE", "file:///lake/a/", "file:///lake/a/metadata"),
          new Stored("hadoop", "TABLE", "PURGING", "file:///lake/b/", "file:/lake/b/metadata"),
          new Stored("path", "TABLE", "GONE", "file:///lake/c %_/", "/lake/c %_/metadata"),
          new Stored("own", "TABLE", "LIVE", "gs://lake/b/", "gs://lake/b2/metadata"),
          new Stored("view", "VIEW", "LIVE", "gs://lake/v/", "gs://lake/v/metadata"));

  @Test
  void startsThemAsBorrowedInAnyStateUnderAnyNameAndSpelling() {
    String url = TestPostgres.newDatabase();
    Migrations.migrate(DatabaseUrl.parse(url).dataSource(), 6);
    TestPostgres.connect(url).useHandle(ImportedTablesUpgradeTest::populate);

    Migrations.migrate(DatabaseUrl.parse(url).dataSource(), Migrations.LATEST);

    List<String> borrowed =
        TestPostgres.connect(url)
            .withHandle(
                sql ->
                    sql.select("select name from entry where borrowed").mapTo(String.class).list());
    assertThat(borrowed)
        .containsExactlyInAnyOrder("gs", "s3a", "s3n", "bucket", "abfs", "file", "hadoop", "path");
  }

  private static void populate(Handle sql) {
    sql.execute(
        """
        insert into catalog (id, project, name, type, credential_mode, default_location, restricted_locations,
                             description, primary_location, max_metadata_bytes)
        values (?, 'p', 'c', 'BIGLAKE', 'END_USER', 'gs://lake', '{}', '', '', 1048576)
        """,
        CATALOG);
    sql.execute(
        "insert into namespace values (?, ?, null, array[?], '{ns}', 'ns', sha256('ns'), 'gs://lake/ns/', '{}')",
        CATALOG,
        CATALOG,
        CATALOG);
    for (Stored entry : ENTRIES) {
      UUID id = UUID.randomUUID();
      // Each has been renamed, and has moved to another folder, since its import.
      sql.execute(
          """
          insert into entry (id, catalog_id, namespace_id, name, kind, state, version,
                             metadata_location, metadata_sha256, metadata_bytes, updated_by)
          values (?, ?, ?, ?, ?, ?, 3, 'gs://lake/moved/00002.metadata.json', sha256(''), 1, 'administrator')
          """,
          id,
          CATALOG,
          CATALOG,
          entry.name(),
          entry.kind(),
          entry.state());
      sql.execute("insert into claim values (?, ?)", entry.claim(), id);
      sql.execute(
          "insert into import_mark (catalog_id, uuid, name, metadata_location) values (?, ?, 'ns.before', ?)",
          CATALOG,
          UUID.randomUUID(),
          entry.marked() + "/00000.metadata.json");
    }
  }
}
