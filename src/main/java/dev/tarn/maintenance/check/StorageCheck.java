package dev.tarn.maintenance.check;

import static dev.tarn.access.Permission.CATALOGS_UPDATE;

import dev.tarn.access.Caller;
import dev.tarn.catalog.CatalogName;
import dev.tarn.catalog.CatalogSettings;
import dev.tarn.catalog.Resolver;
import dev.tarn.storage.Location;
import dev.tarn.storage.Remedy;
import dev.tarn.storage.Storage;
import dev.tarn.storage.StorageIdentity;
import java.util.List;
import org.apache.iceberg.exceptions.RESTException;

/** Tries a catalog's locations as saving it does: by listing, writing, deleting and vending. */
public record StorageCheck(Resolver resolver, Storage storage) {
  /** How far a location could be tried. */
  public enum State {
    USABLE,
    /** The bucket is there; more takes the Google token that the caller lacks. */
    EXISTS,
    FAILED
  }

  /**
   * The result for one location. The problem names the way out, such as the grant that is missing.
   */
  public record Finding(Location location, State state, String problem, String command) {}

  public List<Finding> run(Caller caller, CatalogName name) {
    CatalogSettings settings = resolver.catalog(caller, name, CATALOGS_UPDATE).settings();
    StorageIdentity identity =
        settings.actsAsCaller() && caller.googleToken() == null
            ? new StorageIdentity.Anonymous()
            : settings.identityFor(caller);
    return settings.locations().stream()
        .distinct()
        .map(location -> probe(settings, location, identity))
        .toList();
  }

  private Finding probe(CatalogSettings settings, Location location, StorageIdentity identity) {
    try {
      settings.checkUsable(storage, location, identity);

      return new Finding(
          location,
          identity instanceof StorageIdentity.Anonymous ? State.EXISTS : State.USABLE,
          "",
          "");
    } catch (RESTException e) {
      return new Finding(
          location,
          State.FAILED,
          String.valueOf(e.getMessage()).replaceAll("/\\.tarn-probe[\\w-]*", ""),
          Remedy.of(e));
    }
  }
}
