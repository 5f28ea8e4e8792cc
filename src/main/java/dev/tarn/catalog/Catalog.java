package dev.tarn.catalog;

import dev.tarn.access.Caller;
import dev.tarn.access.Resource;
import dev.tarn.change.Subject;
import dev.tarn.storage.ConfinedFiles;
import dev.tarn.storage.Location;
import dev.tarn.storage.ObjectStore;
import dev.tarn.storage.Storage;
import java.time.Instant;
import java.util.List;
import java.util.UUID;

/** A stored catalog. */
public record Catalog(
    UUID id,
    CatalogName name,
    CatalogSettings settings,
    long version,
    Instant created,
    Instant updated) {

  /** A catalog that is about to be created. */
  public static Catalog unstored(CatalogName name, CatalogSettings settings) {
    return new Catalog(UUID.randomUUID(), name, settings, 0, Instant.EPOCH, Instant.EPOCH);
  }

  public Resource resource() {
    return Resource.project(name.project())
        .child(Resource.Level.CATALOG, "catalogs", name.id(), List.of(id));
  }

  /** Those of the claims that still lie in the catalog, which may have been narrowed since. */
  public List<Location> allowed(List<Location> claims) {
    List<Location> locations = settings.locations();
    return claims.stream().filter(claim -> claim.isInAny(locations)).toList();
  }

  public ObjectStore open(Storage storage, Caller caller) {
    return storage.open(settings.locations(), settings.identityFor(caller));
  }

  /** The files under some claims. A table left outside the catalog can be read, but not written. */
  public ConfinedFiles files(Storage storage, Caller caller, List<Location> claims) {
    return new ConfinedFiles(open(storage, caller), claims, allowed(claims));
  }

  public Subject subject() {
    return new Subject(Subject.Kind.CATALOG, resource(), List.of(), name.id());
  }
}
