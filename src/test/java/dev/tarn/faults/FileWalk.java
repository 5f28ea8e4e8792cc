package dev.tarn.faults;

import dev.tarn.faults.check.History.DataFile;
import dev.tarn.faults.client.BucketFiles;
import dev.tarn.faults.client.BucketIO;
import dev.tarn.faults.client.Marks;
import dev.tarn.testing.Api;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.ManifestFiles;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotParser;
import org.apache.iceberg.exceptions.NotFoundException;
import org.apache.iceberg.io.FileIO;

/** Walks snapshots in the bucket with Iceberg's readers, and notes the files that are gone. */
final class FileWalk {
  private static final FileIO BUCKET = new BucketIO();
  private static final Map<Integer, PartitionSpec> SPECS = Map.of(0, PartitionSpec.unpartitioned());

  private final Set<String> missing = new TreeSet<>();

  /** Snapshots share most of their manifests. */
  private final Map<String, List<DataFile>> filesByManifest = new HashMap<>();

  List<String> missing() {
    return List.copyOf(missing);
  }

  void require(String file) {
    if (!BucketFiles.exists(file)) {
      missing.add(file);
    }
  }

  /** Returns the data files of the snapshot that has this manifest list. */
  List<DataFile> walk(String manifestList) {
    // Iceberg reads a manifest list only for a snapshot.
    Snapshot snapshot =
        SnapshotParser.fromJson(
            Api.JSON
                .createObjectNode()
                .put("snapshot-id", 1)
                .put("timestamp-ms", 1)
                .put("manifest-list", manifestList)
                .toString());
    try {
      return snapshot.allManifests(BUCKET).stream()
          .flatMap(
              manifest ->
                  filesByManifest.computeIfAbsent(manifest.path(), path -> read(manifest)).stream())
          .toList();
    } catch (NotFoundException gone) {
      missing.add(manifestList);
      return List.of();
    }
  }

  private List<DataFile> read(ManifestFile manifest) {
    List<DataFile> files = new ArrayList<>();
    try (var listed = ManifestFiles.read(manifest, BUCKET, SPECS)) {
      for (var file : listed) {
        require(file.location());
        files.add(new DataFile(Marks.ofDataFile(file.location()), file.dataSequenceNumber()));
      }
    } catch (NotFoundException gone) {
      missing.add(manifest.path());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return files;
  }
}
