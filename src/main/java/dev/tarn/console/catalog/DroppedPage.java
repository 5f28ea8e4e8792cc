package dev.tarn.console.catalog;

import static dev.tarn.access.Permission.TABLES_UPDATE_DATA;

import dev.tarn.access.Access;
import dev.tarn.catalog.CatalogName;
import dev.tarn.catalog.Entry;
import dev.tarn.console.FlashMessage;
import dev.tarn.console.Listing;
import dev.tarn.console.Paths;
import dev.tarn.console.Place;
import dev.tarn.console.Places;
import dev.tarn.console.Screen;
import dev.tarn.db.Page;
import dev.tarn.history.Dropped;
import dev.tarn.history.Undrop;
import dev.tarn.http.Invalid;
import dev.tarn.http.Request;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import java.util.function.UnaryOperator;

/** A catalog's dropped tables and views, and the way back. */
public record DroppedPage(Places places, Access access, Undrop undrop) {
  /** One dropped table or view. */
  public record Row(Dropped dropped, boolean mayRestore, boolean hasFiles) {}

  public Screen screen() {
    return Screen.of(Paths.CATALOG + "/dropped", places::catalog, "catalog/dropped", this::list)
        .posting(this::restore);
  }

  private Listing<Row> list(Request request, Place place) {
    CatalogName catalog = CatalogName.from(request);
    Listing<Dropped> listing =
        Listing.of(
            request, "after", page -> newestFirst(undrop.list(request.caller(), catalog, page)));
    Set<UUID> lost = undrop.withoutFiles(request.caller(), catalog, listing.items());
    return listing.map(
        dropped ->
            new Row(
                dropped,
                access.allows(request.caller(), dropped.home(), TABLES_UPDATE_DATA),
                !lost.contains(dropped.id())));
  }

  /** Within the page, that is: pages are cut by id. */
  private static Page<Dropped> newestFirst(Page<Dropped> page) {
    return new Page<>(
        page.items().stream().sorted(Comparator.comparing(Dropped::time).reversed()).toList(),
        page.resumeAfter());
  }

  private Screen.Outcome restore(Request request, Place place) {
    UnaryOperator<String> form = request.form();
    UUID id = Invalid.refuse("read the id", () -> UUID.fromString(form.apply("id")));
    Entry restored =
        undrop.restore(
            request.caller(), CatalogName.from(request), id, List.of(), form.apply("name"));
    return FlashMessage.RESTORE.at(Paths.of(restored.kind(), restored.name()));
  }
}
