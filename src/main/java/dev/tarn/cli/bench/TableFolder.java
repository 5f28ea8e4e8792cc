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

/** A table's location, where the benchmark writes manifests as an engine would. */
abstract sealed class TableFolder {
  final Location location;
  private final Queue<Location> written = new ConcurrentLinkedQueue<>();

  private TableFolder(Location location) {
    this.location = location;
  }

  /** Empty unless the new table is on this machine's disk, or on Cloud Storage with a token. */
  static Optional<TableFolder> of(JsonNode created, String cloudStorage) {
    Location location = Location.tryParse(created.at("/metadata/location").asText()).orElse(null);
    if (location == null) {
      return Optional.empty();
    }
    if (location.scheme() == Location.Scheme.FILE) {
      return Files.isDirectory(Local.path(location.child("metadata")))
          ? Optional.of(new Local(location))
          : Optional.empty();
    }
    String fallback = created.at("/config/gcs.oauth2.token").asText("");
    String token = created.at("/storage-credentials/0/config/gcs.oauth2.token").asText(fallback);
    return token.isEmpty()
        ? Optional.empty()
        : Optional.of(new Bucket(location, cloudStorage, token));
  }

  final void write(String file, byte[] content) {
    Location target = Location.parse(file);
    create(target, content);
    written.add(target);
  }

  final void deleteWritten() {
    written.parallelStream().forEach(this::delete);
  }

  abstract void create(Location file, byte[] content);

  abstract void delete(Location file);

  /** Writes without a sync, so that the only waits for the disk are the server's. */
  static final class Local extends TableFolder {
    private Local(Location location) {
      super(location);
    }

    Optional<Path> ancestorNamed(String name) {
      return Stream.iterate(path(location), Objects::nonNull, Path::getParent)
          .filter(folder -> folder.endsWith(name))
          .findFirst();
    }

    @Override
    void create(Location file, byte[] content) {
      try {
        Files.write(path(file), content, StandardOpenOption.CREATE_NEW);
      } catch (IOException e) {
        throw new Failure("Cannot write " + file + ". Run as a user who may write there.", e);
      }
    }

    @Override
    void delete(Location file) {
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

  /** Writes with the token that the catalog vended. */
  static final class Bucket extends TableFolder {
    private final ObjectStore store;

    private Bucket(Location location, String endpoint, String token) {
      super(location);
      var google =
          new GoogleSettings(endpoint, GoogleSettings.STS, GoogleSettings.IAM_CREDENTIALS, null);
      store =
          new GoogleCloud(google, () -> {})
              .open(List.of(location), new StorageIdentity.EndUser("the vended token", token));
    }

    @Override
    void create(Location file, byte[] content) {
      store.create(file, content);
    }

    @Override
    void delete(Location file) {
      store.delete(file);
    }
  }
}
