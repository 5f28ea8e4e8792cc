package dev.tarn.maintenance;

import dev.tarn.access.Caller;
import dev.tarn.access.Resource;
import dev.tarn.access.audit.AuditDao;
import dev.tarn.catalog.Catalog;
import dev.tarn.catalog.CatalogName;
import dev.tarn.catalog.Entry;
import dev.tarn.catalog.EntryName;
import dev.tarn.catalog.Kind;
import dev.tarn.catalog.Namespace;
import dev.tarn.catalog.NamespaceName;
import dev.tarn.catalog.Resolver;
import dev.tarn.db.Database;
import dev.tarn.http.Request;
import dev.tarn.http.Route;
import dev.tarn.jobs.Job;
import dev.tarn.jobs.JobDao;
import java.time.Duration;
import java.util.List;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.iceberg.exceptions.BadRequestException;
import org.apache.iceberg.exceptions.CommitFailedException;
import org.jdbi.v3.core.Handle;
import org.jdbi.v3.core.JdbiException;

/** What a policy is set on: a catalog, or a namespace or table in it. */
public record PolicyTarget(Catalog catalog, Resource resource) {
  public static PolicyTarget of(Catalog catalog) {
    return new PolicyTarget(catalog, catalog.resource());
  }

  public static PolicyTarget of(Namespace namespace) {
    return new PolicyTarget(namespace.catalog(), namespace.resource());
  }

  public static PolicyTarget of(Entry table) {
    return new PolicyTarget(table.catalog(), table.resource());
  }

  /** The same routes below a catalog, a namespace and a table. */
  public static List<Route> onEachLevel(
      Resolver resolver, BiFunction<String, Function<Request, PolicyTarget>, List<Route>> routes) {
    return Stream.of(
            routes.apply(
                Route.TARN_CATALOG,
                request ->
                    of(
                        Resolver.requireOwn(
                            resolver.visibleCatalog(request.caller(), CatalogName.from(request))))),
            routes.apply(
                Route.TARN_NAMESPACE,
                request ->
                    of(resolver.visibleNamespace(request.caller(), NamespaceName.from(request)))),
            routes.apply(
                Route.TARN_NAMESPACE + "/tables/{table}",
                request ->
                    of(
                        resolver.visibleEntry(
                            request.caller(), Kind.TABLE, EntryName.from(request, Kind.TABLE)))))
        .flatMap(List::stream)
        .toList();
  }

  public void requireServerIdentity(String action) {
    if (catalog.settings().actsAsCaller()) {
      throw new BadRequestException(
          "Cannot %s in %s: in end-user mode the server has no identity to delete files with. Switch it to vended credentials.",
          action, catalog.name());
    }
  }

  /** Stores a change of policy with its audit event, and has the tables below looked at again. */
  public void change(
      Database database, Caller caller, String action, String detail, Consumer<Handle> write) {
    try {
      database.transact(
          sql -> {
            write.accept(sql);
            AuditDao.record(sql, caller, action, resource, detail);
            JobDao.enqueue(
                sql, new Job(Maintainer.POLICY_JOB, catalog.id(), resource.id()), Duration.ZERO);
          });
    } catch (JdbiException e) {
      throw Database.isConflict(e)
          ? new CommitFailedException("Cannot set the policy: it was changed meanwhile. Try again.")
          : e;
    }
  }
}
