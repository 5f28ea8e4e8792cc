package dev.tarn.bench;

import static dev.tarn.testing.Lake.TABLES;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.tarn.bench.Row.Target;
import dev.tarn.testing.Lake;
import dev.tarn.testing.LocalFileIO;
import dev.tarn.testing.TestPostgres;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.UUID;
import java.util.stream.Stream;
import org.apache.iceberg.AppendFiles;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.ManifestFiles;
import org.apache.iceberg.ManifestWriter;
import org.apache.iceberg.Table;
import org.apache.iceberg.expressions.Expressions;

/**
 * Whether the number of a table's files shows in the collector's memory, or more than linearly in
 * its time.
 */
record Collecting(Plan plan) {
  private static final int FILES_IN_A_MANIFEST = 10_000;
  private static final String HEAP = " -Xmx256m -XX:+ExitOnOutOfMemoryError";

  private record Times(double collectSeconds, double purgeSeconds) {}

  List<Row> measure() throws IOException {
    try (PackagedTarn tarn =
        new PackagedTarn(
            "collect", plan.jvm() + HEAP, TestPostgres.newDatabase(), "--deletion-delay=0s")) {
      // The first run is for the compiler.
      collect(tarn, plan.files() / 10);
      Times small = collect(tarn, plan.files() / 10);
      Times large = collect(tarn, plan.files());
      return List.of(
          row("Collect half of", large.collectSeconds(), small.collectSeconds()),
          row("Purge the other half of", large.purgeSeconds(), small.purgeSeconds()));
    }
  }

  private Row row(String work, double large, double small) {
    return new Row(
        String.format(Locale.ROOT, "%s %,d files on a 256 MB heap", work, plan.files()),
        "s",
        List.of(new Series("Tarn", large), new Series("a tenth as many", small)),
        Target.ratioAtMost(12));
  }

  /**
   * The expired snapshots reach every file, and the current one reaches every second through
   * manifests of its own. So no manifest is shared, and the collector has to compare all the paths.
   */
  private static Times collect(PackagedTarn tarn, int files) throws IOException {
    Lake lake = tarn.newLocalLake();
    Table table = lake.newTable("t");
    List<ManifestFile> all = new ArrayList<>();
    List<ManifestFile> kept = new ArrayList<>();
    for (int done = 0; done < files; done += FILES_IN_A_MANIFEST) {
      List<DataFile> batch = new ArrayList<>();
      int half = Math.min(FILES_IN_A_MANIFEST, files - done) / 2;
      addEmptyFiles(table, "kept/" + done, half, batch);
      kept.add(manifest(table, batch));
      addEmptyFiles(table, "garbage/" + done, half, batch);
      all.add(manifest(table, batch));
    }
    append(table, all);
    table.newDelete().deleteFromRowFilter(Expressions.alwaysTrue()).commit();
    append(table, kept);
    File garbage = LocalFileIO.file(table.location() + "/data/garbage");

    long start = System.nanoTime();
    lake.tarn().send("PUT", TABLES + "/t/retention", "{`keepSnapshots`:1}").ok();
    // A call waits for a minute at most, so a longer run takes several.
    await()
        .atMost(Duration.ofHours(1))
        .pollDelay(Duration.ZERO)
        .until(
            () ->
                lake.tarn().post(TABLES + "/t:maintain", "{}").status() == 200 && isEmpty(garbage));
    double collectSeconds = (System.nanoTime() - start) / 1e9;
    assertThat(lake.filesUnder(table.location() + "/data")).hasSize(files / 2);

    start = System.nanoTime();
    lake.api().delete(TABLES + "/t?purgeRequested=true").ok();
    File metadata = LocalFileIO.file(table.location() + "/metadata");
    await().atMost(Duration.ofHours(1)).pollDelay(Duration.ZERO).until(() -> isEmpty(metadata));
    double purgeSeconds = (System.nanoTime() - start) / 1e9;
    await().ignoreExceptions().until(() -> lake.files().isEmpty());
    return new Times(collectSeconds, purgeSeconds);
  }

  private static void addEmptyFiles(Table table, String folder, int count, List<DataFile> into)
      throws IOException {
    Path path = LocalFileIO.file(table.location() + "/data/" + folder).toPath();
    Files.createDirectories(path);
    for (int i = 0; i < count; i++) {
      into.add(
          Lake.dataFile(
              "file://" + Files.createFile(path.resolve(UUID.randomUUID() + ".parquet"))));
    }
  }

  private static ManifestFile manifest(Table table, List<DataFile> files) throws IOException {
    String location = table.location() + "/metadata/" + UUID.randomUUID() + ".avro";
    ManifestWriter<DataFile> writer =
        ManifestFiles.write(2, table.spec(), table.io().newOutputFile(location), null);
    try (writer) {
      files.forEach(writer::add);
    }
    return writer.toManifestFile();
  }

  private static void append(Table table, List<ManifestFile> manifests) {
    AppendFiles append = table.newFastAppend();
    manifests.forEach(append::appendManifest);
    append.commit();
  }

  /** Whether no file is under the folder. */
  private static boolean isEmpty(File folder) {
    File[] children = folder.listFiles();
    return children == null ? !folder.exists() : Stream.of(children).allMatch(Collecting::isEmpty);
  }
}
