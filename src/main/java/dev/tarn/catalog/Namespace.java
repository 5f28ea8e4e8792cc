package dev.tarn.catalog;

import dev.tarn.access.Resource;
import dev.tarn.change.Subject;
import dev.tarn.storage.Location;
import java.util.List;
import java.util.UUID;

/**
 * A stored namespace.
 *
 * @param ancestorIds the ids from the top-level namespace down to this one
 */
public record Namespace(
    Catalog catalog, NamespaceName name, List<UUID> ancestorIds, Location location) {
  public UUID id() {
    return ancestorIds.get(ancestorIds.size() - 1);
  }

  public Resource resource() {
    return catalog
        .resource()
        .child(Resource.Level.NAMESPACE, "namespaces", name.joined(), ancestorIds);
  }

  public Subject subject() {
    List<String> above = name.levels().subList(0, name.levels().size() - 1);
    return new Subject(Subject.Kind.NAMESPACE, resource(), above, name.lastLevel());
  }
}
