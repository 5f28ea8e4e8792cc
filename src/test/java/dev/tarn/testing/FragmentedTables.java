package dev.tarn.testing;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.base.Stopwatch;
import com.google.common.collect.Streams;
import com.google.common.util.concurrent.Uninterruptibles;
import java.nio.file.Files;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DataFiles;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.rest.RESTCatalog;

/**
 * Tables that need compaction, which Spark writes into the namespace {@code aged} of a catalog on
 * local files. Each has a tag, {@code early}.
 *
 * <ul>
 *   <li>{@code small} has 1,000 small files.
 *   <li>{@code deletes} is merge-on-read, bucketed and sorted.
 *   <li>{@link #ODD} has evolved partitions, with NULLs, odd values and a renamed column.
 * </ul>
 */
public final class FragmentedTables {
  private static final String ODD = "it's \"odd\"; `so`";
  private static final List<String> NAMES = List.of("small", "deletes", ODD);
  private static final List<String> APPENDED_TO = List.of("small", "deletes");

  /** Spark then starts a new file after every 1,000 rows. */
  private static final String TINY_FILES = " WITH ('target-file-size-bytes'='1') ";

  private final Lake lake;
  private final RESTCatalog client;
  private final SqlEngine reader;
  private final Function<String, String> quoted;
  private final Map<String, List<String>> checksums;
  private final Map<String, List<String>> taggedChecksums;
  private final long millisBefore;
  private volatile boolean writing;
  private int appends;

  /**
   * Writes the tables, and reads what must stay the same.
   *
   * @param spark has the lake as its current catalog
   * @param quoted gives a table's full name in the reader's SQL
   */
  public FragmentedTables(
      Lake lake, Spark spark, SqlEngine reader, Function<String, String> quoted) {
    this.lake = lake;
    this.client = UriFileIO.client(lake);
    this.reader = reader;
    this.quoted = quoted;
    write(spark);
    assertThat(tasks("small")).hasSize(1000 + 1);
    assertThat(tasks("deletes")).anyMatch(task -> !task.deletes().isEmpty());
    checksums = checksums("");
    taggedChecksums = checksums(" FOR VERSION AS OF 'early'");
    assertThat(checksums.get("small").get(0)).startsWith("1000000|499999500000|");
    assertThat(checksums.get("deletes")).isNotEqualTo(taggedChecksums.get("deletes"));
    millisBefore = queryMillis();
  }

  private void write(Spark spark) {
    spark.sql("CREATE NAMESPACE aged");
    spark.sql("CREATE TABLE aged.small (id BIGINT, part INT) USING iceberg PARTITIONED BY (part)");
    spark.sql("INSERT INTO aged.small" + TINY_FILES + "SELECT id, int(id % 4) FROM range(1000000)");
    tag("small");

    spark.sql(
        """
        CREATE TABLE aged.deletes (id BIGINT, part INT) USING iceberg PARTITIONED BY (bucket(2, id))
        TBLPROPERTIES ('write.delete.mode'='merge-on-read')
        """);
    spark.sql("INSERT INTO aged.deletes SELECT id, 0 FROM range(10000)");
    tag("deletes");
    spark.sql("DELETE FROM aged.deletes WHERE id % 3 = 0");
    table("deletes").replaceSortOrder().desc("id").commit();

    String odd = inSpark(ODD);
    String rows =
        """
        SELECT id, if(id % 2 = 0, 'it\\'s; a \\\\ $\\{é}/+\\n', NULL), TIMESTAMP '1969-12-31 23:30:00Z',
          TIMESTAMP_NTZ '2026-03-29 02:30:00.000001', named_struct('day', DATE '2026-02-28'), -1.5, X'00FF', 0.1D
        FROM range(10000)
        """;
    spark.sql(
        """
        CREATE TABLE %s (id BIGINT, city STRING, at TIMESTAMP, wall TIMESTAMP_NTZ, s STRUCT<day: DATE>,
          price DECIMAL(9, 2), bytes BINARY, ratio DOUBLE)
        USING iceberg PARTITIONED BY (city, hours(at), wall, months(s.day), price, bytes, ratio)
        """
            .formatted(odd));
    spark.sql("INSERT INTO " + odd + TINY_FILES + rows);
    tag(ODD);
    table(ODD).updateSpec().removeField("city").addField(Expressions.truncate("city", 3)).commit();
    table(ODD).updateSchema().renameColumn("at", "When").commit();
    spark.sql("REFRESH TABLE " + odd);
    spark.sql("INSERT INTO " + odd + TINY_FILES + rows);

    // The writer appends copies of this row's file.
    for (String name : APPENDED_TO) {
      spark.sql("REFRESH TABLE aged." + name);
      spark.sql("INSERT INTO aged." + name + " VALUES (-1, 0)");
    }
  }

  public static String inSpark(String name) {
    return "aged.`" + name.replace("`", "``") + "`";
  }

  private void tag(String name) {
    Table table = table(name);
    table.manageSnapshots().createTag("early", table.currentSnapshot().snapshotId()).commit();
  }

  public Table table(String name) {
    return client.loadTable(TableIdentifier.of("aged", name));
  }

  private List<FileScanTask> tasks(String name) {
    return Streams.stream(table(name).newScan().planFiles()).toList();
  }

  /** The path of each table in Tarn's own API. */
  public List<String> paths() {
    return NAMES.stream().map(name -> "/namespaces/aged/tables/" + Api.encode(name)).toList();
  }

  /** Turns maintenance on, and keeps appending until the compaction returns. */
  public void whileAWriterAppends(Runnable compaction) {
    List<Runnable> appenders = APPENDED_TO.stream().map(this::appender).toList();
    writing = true;
    CompletableFuture<Void> writer =
        CompletableFuture.runAsync(
            () -> {
              for (; writing; appends++) {
                appenders.forEach(Runnable::run);
                Uninterruptibles.sleepUninterruptibly(Duration.ofMillis(500));
              }
            });
    try {
      lake.tarn().send("PUT", "/namespaces/aged/maintenance", "{`enabled`:true}").ok();
      compaction.run();
    } finally {
      writing = false;
      writer.join();
    }
  }

  private Runnable appender(String name) {
    Table table = table(name);
    DataFile row =
        tasks(name).stream()
            .map(FileScanTask::file)
            .filter(file -> file.recordCount() == 1)
            .findAny()
            .orElseThrow();
    return () -> {
      String copy = table.location() + "/data/appended-" + UUID.randomUUID() + ".parquet";
      Scratch.unchecked(
          () ->
              Files.copy(
                  LocalFileIO.file(row.location()).toPath(), LocalFileIO.file(copy).toPath()));
      table
          .newFastAppend()
          .appendFile(DataFiles.builder(table.spec()).copy(row).withPath(copy).build())
          .commit();
    };
  }

  /** Checks that the rows are the same, in one file for each partition of each former spec. */
  public void assertCompacted(String engine) {
    for (String name : NAMES) {
      assertThat(tasks(name))
          .as(name)
          .filteredOn(task -> !task.file().location().contains("/appended-"))
          .hasSizeBetween(name.equals("small") ? 4 : 2, name.equals("deletes") ? 2 : 4)
          .allMatch(task -> task.file().specId() == table(name).spec().specId());
    }
    assertThat(table("deletes").currentSnapshot().summary())
        .containsEntry("total-delete-files", "0");
    assertThat(checksums("")).isEqualTo(checksums);
    assertThat(checksums(" FOR VERSION AS OF 'early'")).isEqualTo(taggedChecksums);
    assertThat(appends).isGreaterThan(1);
    for (String name : APPENDED_TO) {
      assertThat(reader.sql("SELECT count(*) FROM " + quoted.apply(name) + " WHERE id < 0"))
          .containsExactly(String.valueOf(1 + appends));
    }
    System.out.printf(
        "%s sums 1,000 files in %d ms, and in %d ms after compaction, with %d appends beside it%n",
        engine, millisBefore, queryMillis(), appends);
  }

  private Map<String, List<String>> checksums(String version) {
    return NAMES.stream().collect(Collectors.toMap(name -> name, name -> checksum(name, version)));
  }

  private List<String> checksum(String name, String version) {
    return reader.sql(
        "SELECT count(*), sum(id), sum(id * id %% 1000003 * (1 + %s)) FROM %s%s WHERE id >= 0"
            .formatted(
                name.equals(ODD) ? "coalesce(length(city), 0)" : "part",
                quoted.apply(name),
                version));
  }

  /** In an engine that has read the table before. */
  private long queryMillis() {
    Stopwatch watch = Stopwatch.createStarted();
    checksum("small", "");
    return watch.elapsed().toMillis();
  }
}
