package dev.tarn.maintenance;

import static dev.tarn.http.Route.TARN_CATALOG;
import static dev.tarn.http.Route.TARN_NAMESPACE;
import static dev.tarn.http.Route.delete;
import static dev.tarn.http.Route.get;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.tarn.catalog.CatalogName;
import dev.tarn.catalog.EntryName;
import dev.tarn.catalog.Kind;
import dev.tarn.catalog.NamespaceName;
import dev.tarn.catalog.Resolver;
import dev.tarn.http.Json;
import dev.tarn.http.Paging;
import dev.tarn.http.ProtoJson;
import dev.tarn.http.Reply;
import dev.tarn.http.Request;
import dev.tarn.http.Route;
import dev.tarn.maintenance.check.Inventory;
import dev.tarn.maintenance.retention.Retention;
import dev.tarn.maintenance.retention.RetentionPolicy;
import java.time.Duration;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.iceberg.exceptions.BadRequestException;

/** Keeping tables sound and under the size limit. */
public record UpkeepRoutes(Resolver resolver, Retention retention, Inventory inventory) {
  private static final String KEEP_SNAPSHOTS = "keepSnapshots";
  private static final String KEEP_FOR = "keepFor";

  public List<Route> routes() {
    return Stream.of(
            retention(
                TARN_CATALOG,
                request ->
                    Retention.Target.of(
                        Resolver.requireOwn(
                            resolver.visibleCatalog(request.caller(), CatalogName.from(request))))),
            retention(
                TARN_NAMESPACE,
                request ->
                    Retention.Target.of(
                        resolver.visibleNamespace(request.caller(), NamespaceName.from(request)))),
            retention(
                TARN_NAMESPACE + "/tables/{table}",
                request ->
                    Retention.Target.of(
                        resolver.visibleEntry(
                            request.caller(), Kind.TABLE, EntryName.from(request, Kind.TABLE)))),
            List.of(
                get(TARN_NAMESPACE + "/tables", this::tables),
                get(TARN_CATALOG + "/check", this::check)))
        .flatMap(List::stream)
        .toList();
  }

  private List<Route> retention(String resource, Function<Request, Retention.Target> target) {
    String path = resource + "/retention";
    return List.of(
        get(path, request -> describe(request, target.apply(request))),
        Route.of(
            "PUT",
            path,
            request -> {
              Retention.Target found = target.apply(request);
              RetentionPolicy policy = request.body(UpkeepRoutes::policy);
              retention.set(request.caller(), found, policy);
              return Reply.json(write(policy));
            }),
        delete(path, request -> retention.clear(request.caller(), target.apply(request))));
  }

  private Reply describe(Request request, Retention.Target target) {
    return Reply.json(
        retention
            .get(request.caller(), target)
            .map(
                found ->
                    write(found.policy())
                        .put("inherited", !found.resource().equals(target.resource().id()))
                        .put("paused", found.paused()))
            .orElseGet(Json::object));
  }

  private static RetentionPolicy policy(JsonNode body) {
    ProtoJson json = new ProtoJson(body, List.of(KEEP_SNAPSHOTS, KEEP_FOR, "inherited", "paused"));
    String keepFor = json.has(KEEP_FOR) ? json.text(KEEP_FOR).strip() : "0s";
    if (!(json.has(KEEP_SNAPSHOTS) || json.has(KEEP_FOR)) || !keepFor.matches("\\d{1,10}s")) {
      throw new BadRequestException(
          "Cannot read the policy. Give keepSnapshots, a number, or keepFor, in seconds such as \"86400s\", or both.");
    }
    return new RetentionPolicy(
        json.has(KEEP_SNAPSHOTS) ? json.number(KEEP_SNAPSHOTS) : 1, Duration.parse("PT" + keepFor));
  }

  private static ObjectNode write(RetentionPolicy policy) {
    return Json.object()
        .put(KEEP_SNAPSHOTS, policy.keepSnapshots())
        .put(KEEP_FOR, policy.keepFor().toSeconds() + "s");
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
