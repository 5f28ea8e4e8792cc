package dev.tarn.maintenance;

import static dev.tarn.http.Route.TARN_CATALOG;
import static dev.tarn.http.Route.TARN_NAMESPACE;
import static dev.tarn.http.Route.get;

import dev.tarn.catalog.CatalogName;
import dev.tarn.catalog.NamespaceName;
import dev.tarn.http.Json;
import dev.tarn.http.Paging;
import dev.tarn.http.Reply;
import dev.tarn.http.Request;
import dev.tarn.http.Route;
import dev.tarn.maintenance.check.Inventory;
import java.util.List;

/** Keeping tables sound and under the size limit. */
public record UpkeepRoutes(Inventory inventory) {
  public List<Route> routes() {
    return List.of(
        get(TARN_NAMESPACE + "/tables", this::tables), get(TARN_CATALOG + "/check", this::check));
  }

  private Reply tables(Request request) {
    return Paging.reply(
        "tables",
        inventory.tables(request.caller(), NamespaceName.from(request), Paging.request(request)),
        table ->
            Json.object()
                .put("name", table.name())
                .put("metadataBytes", table.bytes())
                .put("maxMetadataBytes", table.limit())
                .put("nearLimit", table.isNearLimit())
                .put("borrowed", table.borrowed())
                .put("updateTime", table.updated().toString()));
  }

  private Reply check(Request request) {
    return Paging.reply(
        "entries",
        inventory.check(request.caller(), CatalogName.from(request), Paging.request(request)),
        finding ->
            Json.object()
                .put("resource", finding.resource())
                .put("state", finding.state().name())
                .put("detail", finding.detail()));
  }
}
