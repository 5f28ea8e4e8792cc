package dev.tarn.cli.bench;

import com.fasterxml.jackson.databind.JsonNode;
import dev.tarn.cli.client.Failure;
import dev.tarn.storage.Location;
import dev.tarn.storage.ObjectStore;
import dev.tarn.storage.StorageIdentity;
import dev.tarn.storage.gcs.GoogleCloud;
import dev.tarn.storage.gcs.GoogleSettings;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.stream.Stream;
import org.apache.iceberg.gcp.GCPProperties;
import org.jspecify.annotations.Nullable;

/** A table's location, where the benchmark writes manifests as an engine would. */
final class TableFolder {
  final Location location;
  private final Queue<Location> written = new ConcurrentLinkedQueue<>();

  /** Cloud Storage with the vended token; null for a folder on this machine. */
  private final @Nullable ObjectStore bucket;

  private TableFolder(Location location, @Nullable ObjectStore bucket) {
    this.location = location;
    this.bucket = bucket;
  }

  /** Empty unless the new table is on this machine's disk, or on Cloud Storage with a token. */
  static Optional<TableFolder> of(JsonNode created, String endpoint) {
    Location location = Location.tryParse(created.at("/metadata/location").asText()).orElse(null);
    if (location != null && location.scheme() == Location.Scheme.FILE) {
      return Optional.of(new TableFolder(location, null))
          .filter(folder -> Files.isDirectory(path(location.child("metadata"))));
    }
    String key = "/config/" + GCPProperties.GCS_OAUTH2_TOKEN;
    String token = created.at("/storage-credentials/0" + key).asText(created.at(key).asText(""));
    if (location == null || token.isEmpty()) {
      return Optional.empty();
    }
    var google =
        new GoogleSettings(endpoint, GoogleSettings.STS, GoogleSettings.IAM_CREDENTIALS, null);
    var identity = new StorageIdentity.EndUser("the vended token", token);
    return Optional.of(
        new TableFolder(
            location, new GoogleCloud(google, () -> {}).open(List.of(location), identity)));
  }

  Optional<Path> localAncestor(String name) {
    return Stream.iterate(path(location), Objects::nonNull, Path::getParent)
        .filter(folder -> bucket == null && folder.endsWith(name))
        .findFirst();
  }

  /** A local file is not synced, so that the only waits for the disk are the server's. */
  void write(String name, byte[] content) {
    Location file = Location.parse(name);
    try {
      if (bucket == null) {
        Files.write(path(file), content, StandardOpenOption.CREATE_NEW);
      } else {
        bucket.create(file, content);
      }
    } catch (IOException e) {
      throw new Failure("Cannot write " + file + ". Run as a user who may write there.", e);
    }
    written.add(file);
  }

  void deleteWritten() {
    written.parallelStream().forEach(bucket == null ? TableFolder::deleteLocal : bucket::delete);
  }

  private static void deleteLocal(Location file) {
    try {
      Files.deleteIfExists(path(file));
    } catch (IOException e) {
      throw new Failure("Cannot delete " + file + ".", e);
    }
  }

  private static Path path(Location location) {
    return Path.of("/" + location.path());
  }
}
