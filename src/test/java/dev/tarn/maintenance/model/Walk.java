package dev.tarn.maintenance.model;

import dev.tarn.faults.client.BucketFiles;
import dev.tarn.faults.client.BucketIO;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.ManifestContent;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.ManifestFiles;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.io.FileIO;

/** The files that a table needs, found with Iceberg's readers and none of Tarn's code. */
final class Walk {
  private final FileIO io = new BucketIO();

  /** Manifests and their lists never change, so each is read once. */
  private final Map<String, Set<String>> reachedFrom = new HashMap<>();

  /** The metadata file, those in its log, and all that its snapshots reach. */
  Set<String> needed(TableMetadata table) {
    Set<String> files = reached(table, snapshot -> true);
    files.add(table.metadataFileLocation());
    table.previousFiles().forEach(entry -> files.add(entry.file()));
    return files;
  }

  /** The manifest lists, manifests, live files and statistics of the chosen snapshots. */
  Set<String> reached(TableMetadata table, Predicate<Long> chosen) {
    Set<String> files = new HashSet<>();
    table.snapshots().stream()
        .filter(snapshot -> chosen.test(snapshot.snapshotId()))
        .forEach(snapshot -> files.addAll(reached(table, snapshot)));
    table.statisticsFiles().stream()
        .filter(statistics -> chosen.test(statistics.snapshotId()))
        .forEach(statistics -> files.add(statistics.path()));
    table.partitionStatisticsFiles().stream()
        .filter(statistics -> chosen.test(statistics.snapshotId()))
        .forEach(statistics -> files.add(statistics.path()));
    return files;
  }

  private Set<String> reached(TableMetadata table, Snapshot snapshot) {
    return read(
        snapshot.manifestListLocation(),
        files ->
            snapshot.allManifests(io).forEach(manifest -> files.addAll(reached(table, manifest))));
  }

  private Set<String> reached(TableMetadata table, ManifestFile manifest) {
    return read(
        manifest.path(),
        files -> {
          try (CloseableIterable<? extends ContentFile<?>> live =
              manifest.content() == ManifestContent.DATA
                  ? ManifestFiles.read(manifest, io, table.specsById())
                  : ManifestFiles.readDeleteManifest(manifest, io, table.specsById())) {
            live.forEach(file -> files.add(file.location()));
          } catch (IOException e) {
            throw new UncheckedIOException(e);
          }
        });
  }

  /** A file that is gone reaches only itself, and the caller then finds it missing. */
  private Set<String> read(String file, Consumer<Set<String>> addContents) {
    Set<String> files = reachedFrom.get(file);
    if (files == null) {
      files = new HashSet<>(Set.of(file));
      try {
        addContents.accept(files);
      } catch (RuntimeException e) {
        if (BucketFiles.exists(file)) {
          throw e;
        }
      }
      reachedFrom.put(file, files);
    }
    return files;
  }
}
