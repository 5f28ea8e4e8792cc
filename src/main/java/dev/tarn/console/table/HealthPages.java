package dev.tarn.console.table;

import dev.tarn.catalog.CatalogName;
import dev.tarn.catalog.EntryName;
import dev.tarn.catalog.Kind;
import dev.tarn.catalog.NamespaceName;
import dev.tarn.console.Link;
import dev.tarn.console.Listing;
import dev.tarn.console.Paths;
import dev.tarn.console.Place;
import dev.tarn.console.Places;
import dev.tarn.console.Screen;
import dev.tarn.http.Request;
import dev.tarn.maintenance.Maintainer;
import dev.tarn.maintenance.health.Finding;
import dev.tarn.maintenance.health.Health;
import java.util.List;

/** The ranking of a catalog's tables, and a table's findings and maintenance runs. */
public record HealthPages(Places places, Health health, Maintainer maintainer) {
  /** A table in the ranking, with the way to its own page. */
  public record Ranked(Link table, List<Finding> findings) {}

  /** What a table's page shows. */
  public record Upkeep(List<Finding> findings, Maintainer.Status status) {}

  public List<Screen> screens() {
    return List.of(
        Screen.of(Paths.CATALOG + "/health", places::catalog, "catalog/health", this::ranking),
        Screen.of(Paths.TABLE + "/health", places::table, "table/health", this::upkeep));
  }

  private Listing<Ranked> ranking(Request request, Place place) {
    CatalogName catalog = CatalogName.from(request);
    return Listing.of(request, "after", page -> health.rank(request.caller(), catalog, page))
        .map(
            item -> {
              EntryName name =
                  new EntryName(new NamespaceName(catalog, item.namespace()), item.name());
              String dotted = String.join(".", item.namespace()) + "." + item.name();
              return new Ranked(
                  new Link(dotted, Paths.of(Kind.TABLE, name) + "/health"), item.findings());
            });
  }

  private Upkeep upkeep(Request request, Place place) {
    EntryName name = Paths.table(request);
    return new Upkeep(health.of(request.caller(), name), maintainer.status(request.caller(), name));
  }
}
