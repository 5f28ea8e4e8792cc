package dev.tarn.federation;

import static dev.tarn.access.Permission.NAMESPACES_GET;
import static dev.tarn.access.Permission.NAMESPACES_LIST;
import static dev.tarn.access.Permission.TABLES_GET;
import static dev.tarn.access.Permission.TABLES_GET_DATA;
import static dev.tarn.access.Permission.TABLES_LIST;
import static dev.tarn.access.Permission.TABLES_UPDATE_DATA;

import dev.tarn.access.Access;
import dev.tarn.access.Caller;
import dev.tarn.access.Permission;
import dev.tarn.access.Resource;
import dev.tarn.access.Resource.Level;
import dev.tarn.access.audit.AuditDeduplicator;
import dev.tarn.catalog.Catalog;
import dev.tarn.catalog.EntryName;
import dev.tarn.catalog.Kind;
import dev.tarn.catalog.NamespaceName;
import dev.tarn.catalog.Resolver;
import dev.tarn.catalog.remote.FederationSettings;
import dev.tarn.db.Page;
import dev.tarn.federation.client.RemoteEntry;
import dev.tarn.federation.client.RemoteException;
import dev.tarn.federation.client.StorageSettings;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.UUID;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.apache.iceberg.exceptions.ServiceUnavailableException;

/**
 * Operations on what federated catalogs hold. Each takes a catalog that the resolver has shown to
 * the caller, and checks access before it asks the remote.
 */
public record FederatedCatalogs(Access access, RemoteCache remotes, AuditDeduplicator audit) {
  /** Tries a catalog that has just been saved, so that its refresh-status says whether it works. */
  public void probe(Catalog catalog) {
    FederationSettings federation = catalog.settings().federation();
    if (federation == null) {
      return;
    }
    try {
      remotes.ask(
          catalog,
          remote -> {
            Set<String> unmatched = new TreeSet<>(federation.namespaceFilters());
            remote.namespaces(
                List.of(),
                level -> unmatched.removeIf(filter -> (filter + ".").startsWith(level + ".")));
            if (!unmatched.isEmpty()) {
              throw new RemoteException(
                  RemoteException.Cause.MISSING,
                  federation.remote().base(),
                  "shows Tarn no namespace for the filters "
                      + unmatched
                      + ". Check their spelling and letter case.");
            }
            return true;
          });
    } catch (RemoteException | ServiceUnavailableException noted) {
      // The catalog stays: a role's trust or a grant on the remote is often set up afterwards.
    }
  }

  /** The last levels of the namespaces right under a parent, or at the top. */
  public Page<String> namespaces(
      Caller caller, Catalog catalog, Optional<NamespaceName> parent, Page.Request page) {
    Resource resource =
        parent.map(name -> visible(caller, catalog, name)).orElseGet(catalog::resource);
    access.require(caller, resource, NAMESPACES_LIST);
    List<String> above = parent.map(NamespaceName::levels).orElse(List.of());
    FederationSettings federation = RemoteCache.federation(catalog);
    Page<String> found =
        remotes
            .list(
                catalog,
                "namespaces",
                above,
                page,
                (remote, each) ->
                    remote.namespaces(
                        above,
                        level -> {
                          if (federation
                              .filters()
                              .leadsTo(Stream.concat(above.stream(), Stream.of(level)).toList())) {
                            each.accept(level);
                          }
                        }))
            .orElseThrow(() -> Resolver.missing(parent.orElseThrow()));
    audit.record(caller, "namespaces.list", resource);
    return found;
  }

  public Map<String, String> properties(Caller caller, Catalog catalog, NamespaceName name) {
    access.require(caller, visible(caller, catalog, name), NAMESPACES_GET);
    Map<String, String> properties =
        remotes.properties(catalog, name.levels()).orElseThrow(() -> Resolver.missing(name));
    return RemoteCache.federation(catalog).filters().shows(name.levels()) ? properties : Map.of();
  }

  public void checkExists(Caller caller, Catalog catalog, NamespaceName name) {
    visible(caller, catalog, name);
    if (remotes.properties(catalog, name.levels()).isEmpty()) {
      throw Resolver.missing(name);
    }
  }

  public Page<String> list(
      Caller caller, Catalog catalog, Kind kind, NamespaceName name, Page.Request page) {
    Resource resource = visible(caller, catalog, name);
    access.require(caller, resource, TABLES_LIST);
    if (!RemoteCache.federation(catalog).filters().shows(name.levels())) {
      return new Page<>(List.of(), null);
    }
    Page<String> found =
        remotes
            .list(
                catalog,
                kind.collection(),
                name.levels(),
                page,
                (remote, each) -> remote.names(kind, name.levels(), each))
            .orElseThrow(() -> Resolver.missing(name));
    audit.record(caller, kind.action("list"), resource);
    return found;
  }

  /** With credentials only if the caller asks for them, and may have them. */
  public RemoteEntry load(
      Caller caller,
      Catalog catalog,
      Kind kind,
      EntryName name,
      boolean refsOnly,
      boolean delegated) {
    Resource resource = permitted(caller, catalog, kind, name, TABLES_GET);
    boolean vends =
        delegated
            && kind == Kind.TABLE
            && Stream.of(toVend(catalog), TABLES_UPDATE_DATA)
                .anyMatch(permission -> access.allows(caller, resource, permission));
    RemoteEntry entry =
        remotes.load(catalog, kind, name, refsOnly, vends).orElseThrow(() -> kind.missing(name));
    audit.record(caller, kind.action("load"), resource);
    if (!entry.storage().credentials().isEmpty()) {
      audit.record(
          caller,
          "tables.vend",
          resource,
          entry.storage().credentials().hashCode(),
          () ->
              "the remote's credential for "
                  + entry.storage().credentials().keySet()
                  + entry.storage().expires().map(end -> ", until " + end).orElse(""));
    }
    return entry;
  }

  public StorageSettings credentials(Caller caller, Catalog catalog, EntryName name) {
    permitted(caller, catalog, Kind.TABLE, name, toVend(catalog));
    return load(caller, catalog, Kind.TABLE, name, true, true).storage();
  }

  /**
   * Tarn cannot narrow a remote's credential, so it may write unless the catalog's administrator
   * says otherwise.
   */
  private static Permission toVend(Catalog catalog) {
    return RemoteCache.federation(catalog).readOnlyIdentity()
        ? TABLES_GET_DATA
        : TABLES_UPDATE_DATA;
  }

  /**
   * A name that has no grants must exist, so that a misspelling is refused. One that has some need
   * not, so that they can be revoked.
   */
  public Resource grantable(
      Caller caller, Catalog catalog, NamespaceName name, Predicate<Resource> hasGrants) {
    Resource resource = visible(caller, catalog, name);
    if (!hasGrants.test(resource)) {
      checkExists(caller, catalog, name);
    }
    return resource;
  }

  public Resource grantable(
      Caller caller, Catalog catalog, Kind kind, EntryName name, Predicate<Resource> hasGrants) {
    Resource resource = visible(caller, catalog, kind, name);
    if (!hasGrants.test(resource) && remotes.load(catalog, kind, name, true, false).isEmpty()) {
      throw kind.missing(name);
    }
    return resource;
  }

  /** Does not ask the remote whether it exists. */
  public Resource permitted(
      Caller caller, Catalog catalog, Kind kind, EntryName name, Permission permission) {
    Resource resource = visible(caller, catalog, kind, name);
    access.require(caller, resource, permission);
    return resource;
  }

  private Resource visible(Caller caller, Catalog catalog, Kind kind, EntryName name) {
    Resource namespace = resource(catalog, name.namespace());
    Resource resource =
        namespace.child(
            Level.TABLE,
            kind.collection(),
            name.name(),
            List.of(Resource.idOf(namespace.id() + "/" + kind.collection() + "/" + name.name())));
    if (!RemoteCache.federation(catalog).filters().shows(name.namespace().levels())
        || !access.reveals(caller, resource)) {
      throw kind.missing(name);
    }
    return resource;
  }

  private Resource visible(Caller caller, Catalog catalog, NamespaceName name) {
    Resource resource = resource(catalog, name);
    if (!RemoteCache.federation(catalog).filters().leadsTo(name.levels())
        || !access.reveals(caller, resource)) {
      throw Resolver.missing(name);
    }
    return resource;
  }

  /** The ids come from the names, which are all that Tarn knows a remote's contents by. */
  private static Resource resource(Catalog catalog, NamespaceName name) {
    List<UUID> ancestorIds = new ArrayList<>();
    UUID id = catalog.id();
    for (String level : name.levels()) {
      id = Resource.idOf(id + "/namespaces/" + level);
      ancestorIds.add(id);
    }
    return catalog.resource().child(Level.NAMESPACE, "namespaces", name.joined(), ancestorIds);
  }
}
