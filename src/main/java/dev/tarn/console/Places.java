package dev.tarn.console;

import static dev.tarn.access.Permission.CATALOGS_GET;
import static dev.tarn.access.Permission.CATALOGS_GET_IAM_POLICY;
import static dev.tarn.access.Permission.NAMESPACES_GET_IAM_POLICY;
import static dev.tarn.access.Permission.TABLES_GET;
import static dev.tarn.access.Permission.TABLES_GET_DATA;
import static dev.tarn.access.Permission.TABLES_GET_IAM_POLICY;

import dev.tarn.access.Access;
import dev.tarn.access.Caller;
import dev.tarn.access.Permission;
import dev.tarn.access.Resource;
import dev.tarn.access.iam.Policies;
import dev.tarn.catalog.Catalog;
import dev.tarn.catalog.CatalogName;
import dev.tarn.catalog.Entry;
import dev.tarn.catalog.EntryName;
import dev.tarn.catalog.FederatedCatalogException;
import dev.tarn.catalog.Kind;
import dev.tarn.catalog.Namespace;
import dev.tarn.catalog.NamespaceName;
import dev.tarn.catalog.Resolver;
import dev.tarn.federation.FederatedCatalogs;
import dev.tarn.http.Request;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Finds the place that a URL names, through the resolver, with the tabs that the caller can use
 * there.
 */
public record Places(
    Resolver resolver, FederatedCatalogs federated, Policies policies, Access access) {
  /** A tab, and the permission without which it would only show a refusal. */
  private record Tab(String text, String path, @Nullable Permission needs) {}

  /** The tabs that show what Tarn keeps only for tables of its own. */
  private static final Set<String> NOT_FEDERATED =
      Set.of("/dropped", "/history", "/profile", "/lineage");

  public Place project(Request request) {
    return project(request.caller(), CatalogName.project(request));
  }

  public Place project(Caller caller, String project) {
    return place(
        caller,
        null,
        null,
        "Project",
        new Link(project, Paths.project(project)),
        Resource.project(project),
        new Tab("Catalogs", "", null),
        new Tab("Access", "/access", CATALOGS_GET_IAM_POLICY));
  }

  public Place catalog(Request request) {
    return catalog(
        request.caller(), resolver.visibleCatalog(request.caller(), CatalogName.from(request)));
  }

  public Place catalog(Caller caller, Catalog catalog) {
    CatalogName name = catalog.name();
    return place(
        caller,
        project(caller, name.project()),
        catalog,
        catalog.settings().federation() == null ? "Catalog" : "Federated catalog",
        new Link(name.id(), Paths.of(name)),
        catalog.resource(),
        new Tab("Namespaces", "", null),
        new Tab("Connect", "/connect", null),
        new Tab("Dropped", "/dropped", null),
        new Tab("Access", "/access", CATALOGS_GET_IAM_POLICY),
        new Tab("Settings", "/settings", CATALOGS_GET));
  }

  public Place namespace(Request request) {
    Caller caller = request.caller();
    NamespaceName name = Paths.namespace(request);
    try {
      Namespace found = resolver.visibleNamespace(caller, name);
      return namespace(caller, found.catalog(), name, found.resource());
    } catch (FederatedCatalogException e) {
      return namespace(
          caller,
          e.catalog(),
          name,
          federated.grantable(caller, e.catalog(), name, policies::hasGrants));
    }
  }

  /** The namespace's id, and those above it, are in the lineage of anything at or below it. */
  private Place namespace(Caller caller, Catalog catalog, NamespaceName name, Resource inside) {
    int start = catalog.resource().ancestorIds().size();
    return place(
        caller,
        name.parent()
            .map(outer -> namespace(caller, catalog, outer, inside))
            .orElseGet(() -> catalog(caller, catalog)),
        catalog,
        "Namespace",
        new Link(name.lastLevel(), Paths.of(name)),
        catalog
            .resource()
            .child(
                Resource.Level.NAMESPACE,
                "namespaces",
                name.joined(),
                inside.ancestorIds().subList(start, start + name.levels().size())),
        new Tab("Contents", "", null),
        new Tab("Access", "/access", NAMESPACES_GET_IAM_POLICY));
  }

  public Place table(Request request) {
    return entry(
        request,
        Kind.TABLE,
        new Tab("Overview", "", null),
        new Tab("Snapshots", "/snapshots", TABLES_GET),
        new Tab("History", "/history", TABLES_GET),
        new Tab("Profile", "/profile", TABLES_GET_DATA),
        new Tab("Lineage", "/lineage", TABLES_GET),
        new Tab("Access", "/access", TABLES_GET_IAM_POLICY));
  }

  public Place view(Request request) {
    return entry(
        request,
        Kind.VIEW,
        new Tab("Overview", "", null),
        new Tab("Access", "/access", TABLES_GET_IAM_POLICY));
  }

  private Place entry(Request request, Kind kind, Tab... tabs) {
    Caller caller = request.caller();
    EntryName name = Paths.entry(kind, request);
    Catalog catalog;
    Resource resource;
    try {
      Entry entry = resolver.visibleEntry(caller, kind, name);
      catalog = entry.catalog();
      resource = entry.resource();
    } catch (FederatedCatalogException e) {
      catalog = e.catalog();
      resource = federated.grantable(caller, catalog, kind, name, policies::hasGrants);
    }
    return place(
        caller,
        namespace(caller, catalog, name.namespace(), resource),
        catalog,
        kind.title(),
        new Link(name.name(), Paths.of(kind, name)),
        resource,
        tabs);
  }

  private Place place(
      Caller caller,
      @Nullable Place parent,
      @Nullable Catalog catalog,
      String kind,
      Link link,
      Resource resource,
      Tab... tabs) {
    Predicate<Permission> held = permission -> access.allows(caller, resource, permission);
    boolean isOwn = catalog == null || catalog.settings().federation() == null;
    return new Place(
        parent,
        kind,
        link.text(),
        link.href(),
        resource,
        catalog,
        held,
        Stream.of(tabs)
            .filter(
                tab ->
                    (tab.needs() == null || held.test(tab.needs()))
                        && (isOwn || !NOT_FEDERATED.contains(tab.path())))
            .map(tab -> new Link(tab.text(), link.href() + tab.path()))
            .toList());
  }
}
