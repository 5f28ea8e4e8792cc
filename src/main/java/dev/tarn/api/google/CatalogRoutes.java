package dev.tarn.api.google;

import static dev.tarn.http.Route.ICEBERG;
import static dev.tarn.http.Route.get;
import static dev.tarn.http.Route.patch;
import static dev.tarn.http.Route.post;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.base.Ascii;
import dev.tarn.catalog.Catalog;
import dev.tarn.catalog.CatalogName;
import dev.tarn.catalog.CatalogSettings;
import dev.tarn.catalog.admin.Catalogs;
import dev.tarn.catalog.admin.Failovers;
import dev.tarn.db.Page;
import dev.tarn.federation.FederatedCatalogs;
import dev.tarn.federation.RefreshStatuses;
import dev.tarn.http.Json;
import dev.tarn.http.Paging;
import dev.tarn.http.ProtoJson;
import dev.tarn.http.Reply;
import dev.tarn.http.Request;
import dev.tarn.http.Route;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import org.apache.iceberg.exceptions.BadRequestException;

/** Catalog management, on Google's paths. */
public record CatalogRoutes(
    Catalogs catalogs, FederatedCatalogs federated, RefreshStatuses statuses, Failovers failovers) {
  private static final String ALL = ICEBERG + "/extensions/projects/{project}/catalogs";
  private static final String ONE = ALL + "/{catalog}";

  public List<Route> routes() {
    return List.of(
        post(ALL, this::create),
        get(ALL, this::list),
        get(
            ONE,
            request ->
                Reply.json(toJson(catalogs.get(request.caller(), CatalogName.from(request))))),
        patch(ONE, this::update),
        post(ONE + ":failover", this::failOver)
            .with(Route.Trait.ANY_REGION, Route.Trait.FAILS_OVER),
        Route.delete(ONE, request -> catalogs.delete(request.caller(), CatalogName.from(request))));
  }

  private Reply create(Request request) {
    String id =
        request
            .query("iceberg-catalog-id")
            .orElseThrow(
                () ->
                    new BadRequestException(
                        "Cannot create a catalog without an id. Add ?iceberg-catalog-id=ID."));
    CatalogName name = new CatalogName(CatalogName.project(request), id.strip());
    CatalogSettings settings =
        request
            .body(CatalogJson::new)
            .toNew(name, request.query("primary-location").orElse("").strip());
    return saved(catalogs.create(request.caller(), name, settings));
  }

  private Reply list(Request request) {
    Page<Catalog> page =
        catalogs.list(request.caller(), CatalogName.project(request), Paging.request(request));
    ObjectNode json = Json.object();
    json.putArray("iceberg-catalogs").addAll(page.items().stream().map(this::toJson).toList());
    String after = page.resumeAfter();
    return Reply.json(json.put("next-page-token", after == null ? "" : Paging.token(after)));
  }

  private Reply update(Request request) {
    CatalogName name = CatalogName.from(request);
    CatalogJson body = request.body(CatalogJson::new);
    String mask = request.query("updateMask").orElse("");
    return saved(catalogs.update(request.caller(), name, old -> body.applyTo(name, old, mask)));
  }

  private Reply saved(Catalog catalog) {
    federated.probe(catalog);
    return Reply.json(toJson(catalog));
  }

  private Reply failOver(Request request) {
    String time = "conditionalFailoverReplicationTime";
    ProtoJson body =
        request.body(
            json -> new ProtoJson(json, List.of("name", "primaryReplica", "validateOnly", time)));
    Instant replicated =
        failovers.failOver(
            request.caller(),
            CatalogName.from(request),
            Ascii.toLowerCase(body.text("primaryReplica").strip()),
            body.flag("validateOnly"),
            body.has(time)
                ? Optional.of(Json.time(time, body.text(time).strip()))
                : Optional.empty());
    return Reply.json(Json.object().put("replicationTime", replicated.toString()));
  }

  private ObjectNode toJson(Catalog catalog) {
    ObjectNode json =
        CatalogJson.write(catalog, catalogs.serviceAccount(catalog), statuses.of(catalog));
    ArrayNode replicas = json.putArray("replicas");
    failovers
        .regions()
        .states()
        .forEach(
            (region, state) ->
                replicas.addObject().put("region", region).put("state", "STATE_" + state));
    return json;
  }
}
