package dev.tarn.api.iceberg;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.tarn.access.idempotency.IdempotencyDao;
import dev.tarn.catalog.Catalog;
import dev.tarn.catalog.CatalogName;
import dev.tarn.catalog.admin.Catalogs;
import dev.tarn.catalog.admin.Warehouse;
import dev.tarn.http.Json;
import dev.tarn.http.Reply;
import dev.tarn.http.Request;
import dev.tarn.http.Route;
import java.util.List;

/** Iceberg's first call: which catalog a warehouse means, and what is served for it. */
public record ConfigRoute(Catalogs catalogs, List<Route> served) {
  public Route route() {
    return Route.get(Route.ICEBERG + "/v1/config", this::config);
  }

  private Reply config(Request request) {
    String project = request.header("x-goog-user-project").orElse(CatalogName.DEFAULT_PROJECT);
    Catalog catalog =
        catalogs.resolve(
            request.caller(), Warehouse.parse(request.query("warehouse").orElse(""), project));
    ObjectNode json = Json.object().putPOJO("defaults", catalogs.clientDefaults(catalog));
    json.put("idempotency-key-lifetime", IdempotencyDao.KEY_LIFETIME.toString());
    json.putObject("overrides").put("prefix", catalog.name().toString());
    // Google's PATCH is left out: it is no Iceberg endpoint, and some clients cannot parse it.
    return Reply.json(
        json.putPOJO(
            "endpoints",
            served.stream()
                .filter(
                    route ->
                        route.template().startsWith(Route.CATALOG)
                            && !route.method().equals("PATCH"))
                .map(
                    route ->
                        route.method() + " " + route.template().substring(Route.ICEBERG.length()))
                .toList()));
  }
}
