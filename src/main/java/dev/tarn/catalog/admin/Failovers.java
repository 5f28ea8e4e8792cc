package dev.tarn.catalog.admin;

import dev.tarn.access.Access;
import dev.tarn.access.Caller;
import dev.tarn.access.audit.AuditDao;
import dev.tarn.catalog.Catalog;
import dev.tarn.catalog.CatalogName;
import dev.tarn.catalog.Resolver;
import dev.tarn.db.Regions;
import java.time.Instant;
import java.util.Optional;

/** Failover is asked of a catalog, as at Google, but moves the whole deployment. */
public record Failovers(Resolver resolver, Regions regions) {
  public Instant failOver(
      Caller caller,
      CatalogName name,
      String target,
      boolean validateOnly,
      Optional<Instant> replicatedUpTo) {
    Catalog catalog = resolver.visibleCatalog(caller, name);
    Access.requireAdministrator(caller, "fail over, which moves every catalog");
    String detail =
        "to " + target + replicatedUpTo.map(time -> ", accepting losses after " + time).orElse("");
    return regions.failOver(
        target,
        validateOnly,
        replicatedUpTo,
        sql -> AuditDao.record(sql, caller, "catalogs.failover", catalog.resource(), detail));
  }
}
