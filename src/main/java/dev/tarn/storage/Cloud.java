package dev.tarn.storage;

import dev.tarn.storage.StorageIdentity.Server;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** One kind of storage: a cloud's object store with its token service, or the local disk. */
public interface Cloud {
  /** Opens the storage that holds a catalog's locations. */
  ObjectStore open(List<Location> catalogLocations, StorageIdentity identity);

  /** A short-lived credential that opens these folders and nothing else. */
  VendedCredential vend(Server identity, List<Location> folders, boolean writable);

  /** Why no single credential could open these folders and nothing else, if none could. */
  Optional<String> obstacle(List<Location> folders);

  /** Makes a location ready to hold a catalog, or refuses it. */
  default void prepare(Location location) {}

  /** Fails, with the way out, if vending needs a role or a kind of account that is missing. */
  default void checkVends(Location unusedFolder, Server identity) {}

  /** What a client must know, besides a credential, to reach the same storage as the server. */
  default Map<String, String> clientDefaults() {
    return Map.of();
  }

  /** The service account that needs access to a bucket, if the server can tell. */
  default Optional<String> serviceAccount(Server identity) {
    return Optional.empty();
  }
}
