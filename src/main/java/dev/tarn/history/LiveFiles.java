package dev.tarn.history;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.toSet;

import com.google.common.collect.Streams;
import com.google.common.hash.Hashing;
import dev.tarn.change.Pointer;
import dev.tarn.storage.ConfinedFiles;
import dev.tarn.storage.Location;
import dev.tarn.table.MetadataFile;
import dev.tarn.table.MetadataFiles;
import java.io.IOException;
import java.util.HashSet;
import java.util.Set;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.ManifestFiles;
import org.apache.iceberg.SnapshotRef;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.exceptions.BadRequestException;
import org.apache.iceberg.exceptions.NotFoundException;
import org.apache.iceberg.exceptions.ServiceFailureException;
import org.apache.iceberg.io.CloseableIterable;

/** Checks that the files of a table's earlier state are still in storage. */
final class LiveFiles {
  private LiveFiles() {}

  static MetadataFile requireMetadata(String action, ConfinedFiles files, Pointer pointer) {
    try {
      return MetadataFiles.readVerified(files, pointer);
    } catch (NotFoundException | ServiceFailureException goneOrChanged) {
      throw missing(action, pointer.location());
    }
  }

  /**
   * Checks all that the table's branches and tags reach, as far as it lies in the table's folders.
   */
  static void require(String action, ConfinedFiles files, TableMetadata table) {
    Set<String> manifests = new HashSet<>();
    Set<Long> needed = new HashSet<>();
    try {
      for (long head :
          table.refs().values().stream().map(SnapshotRef::snapshotId).collect(toSet())) {
        for (ManifestFile manifest : table.snapshot(head).allManifests(files.manifests())) {
          if (manifests.add(manifest.path())) {
            try (CloseableIterable<String> paths =
                ManifestFiles.readPaths(manifest, files.manifests(), table.specsById())) {
              Streams.stream(paths)
                  .filter(files::covers)
                  .forEach(path -> needed.add(fingerprint(Location.parse(path).toString())));
            }
          }
        }
      }
    } catch (NotFoundException | IOException e) {
      throw missing(action, "a manifest");
    }
    // One listing costs far less than a request for each file.
    if (!needed.isEmpty()) {
      files.forEachFile(file -> needed.remove(fingerprint(file.location())));
    }
    if (!needed.isEmpty()) {
      throw missing(action, "data (" + needed.size() + " files)");
    }
  }

  private static long fingerprint(String file) {
    return Hashing.farmHashFingerprint64().hashString(file, UTF_8).asLong();
  }

  private static BadRequestException missing(String action, String what) {
    return new BadRequestException(
        "Cannot %s: %s has been deleted or changed since. Bring it back in storage first, if you can.",
        action, what);
  }
}
