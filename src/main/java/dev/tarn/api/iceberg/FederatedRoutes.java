package dev.tarn.api.iceberg;

import static dev.tarn.access.Permission.TABLES_GET;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.base.Strings;
import dev.tarn.catalog.Catalog;
import dev.tarn.catalog.EntryName;
import dev.tarn.catalog.FederatedCatalogException;
import dev.tarn.catalog.Kind;
import dev.tarn.catalog.NamespaceName;
import dev.tarn.federation.FederatedCatalogs;
import dev.tarn.federation.client.RemoteEntry;
import dev.tarn.federation.client.StorageSettings;
import dev.tarn.http.Json;
import dev.tarn.http.Reply;
import dev.tarn.http.Request;
import dev.tarn.http.Route;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiConsumer;
import java.util.function.BiFunction;
import org.apache.iceberg.rest.requests.ReportMetricsRequestParser;

/** Answers Iceberg's read routes for federated catalogs. */
public record FederatedRoutes(FederatedCatalogs federated) {
  /**
   * The same routes; those that read turn to the remote when the resolver finds their catalog
   * federated.
   */
  public List<Route> extend(List<Route> routes) {
    Map<String, BiFunction<Request, Catalog, Reply>> reads = new HashMap<>();
    reads.put("GET " + Route.CATALOG + "/namespaces", this::namespaces);
    reads.put(
        "GET " + Route.NAMESPACE,
        (request, catalog) ->
            NamespaceRoutes.describe(
                NamespaceName.from(request),
                federated.properties(request.caller(), catalog, NamespaceName.from(request))));
    reads.put(
        "HEAD " + Route.NAMESPACE,
        check(
            (request, catalog) ->
                federated.checkExists(request.caller(), catalog, NamespaceName.from(request))));
    for (Kind kind : Kind.values()) {
      String one = kind == Kind.TABLE ? EntryRoutes.TABLE : EntryRoutes.VIEW;
      reads.put(
          "GET " + Route.NAMESPACE + "/" + kind.collection(),
          (request, catalog) ->
              EntryRoutes.listing(
                  request,
                  page ->
                      federated.list(
                          request.caller(), catalog, kind, NamespaceName.from(request), page)));
      reads.put("GET " + one, (request, catalog) -> load(request, catalog, kind));
      reads.put(
          "HEAD " + one,
          check(
              (request, catalog) ->
                  federated.load(
                      request.caller(),
                      catalog,
                      kind,
                      EntryName.from(request, kind),
                      false,
                      false)));
    }
    reads.put(
        "GET " + EntryRoutes.TABLE + "/credentials",
        (request, catalog) ->
            Reply.json(
                credentials(
                    federated.credentials(
                        request.caller(), catalog, EntryName.from(request, Kind.TABLE)))));
    reads.put(
        "POST " + EntryRoutes.TABLE + "/metrics",
        check(
            (request, catalog) -> {
              federated.permitted(
                  request.caller(),
                  catalog,
                  Kind.TABLE,
                  EntryName.from(request, Kind.TABLE),
                  TABLES_GET);
              request.body(ReportMetricsRequestParser::fromJson);
            }));
    return routes.stream()
        .map(
            route ->
                Optional.ofNullable(reads.get(route.toString()))
                    .map(remote -> fallingBack(route, remote))
                    .orElse(route))
        .toList();
  }

  private static Route fallingBack(Route route, BiFunction<Request, Catalog, Reply> remote) {
    return route.handledBy(
        request -> {
          try {
            return route.handler().apply(request);
          } catch (FederatedCatalogException e) {
            return remote.apply(request, e.catalog());
          }
        });
  }

  private static BiFunction<Request, Catalog, Reply> check(BiConsumer<Request, Catalog> check) {
    return (request, catalog) -> {
      check.accept(request, catalog);
      return Reply.NO_CONTENT;
    };
  }

  private Reply namespaces(Request request, Catalog catalog) {
    return NamespaceRoutes.listing(
        request, (parent, page) -> federated.namespaces(request.caller(), catalog, parent, page));
  }

  private Reply load(Request request, Catalog catalog, Kind kind) {
    EntryName name = EntryName.from(request, kind);
    RemoteEntry entry =
        federated.load(
            request.caller(),
            catalog,
            kind,
            name,
            kind == Kind.TABLE && TableRoutes.wantsRefsOnly(request),
            TableRoutes.wantsCredentials(request));
    ObjectNode fields =
        entry.storage().credentials().isEmpty() ? Json.object() : credentials(entry.storage());
    String json =
        fields
            .putPOJO(
                "config", entry.storage().configRefreshedAt(MetadataReplies.refreshEndpoint(name)))
            .put("metadata-location", Strings.emptyToNull(entry.metadataLocation()))
            .toString();
    byte[] start = (json.substring(0, json.length() - 1) + ",\"metadata\":").getBytes(UTF_8);
    Reply reply =
        Reply.ok(
                out -> {
                  out.write(start);
                  out.write(entry.json());
                  out.write('}');
                })
            .withHeader("Content-Length", Integer.toString(start.length + entry.json().length + 1));
    return kind == Kind.VIEW
        ? reply
        : TableRoutes.unlessHeld(
            request, reply.withHeader("ETag", MetadataReplies.etag(json + entry.metadataHash())));
  }

  private static ObjectNode credentials(StorageSettings storage) {
    ObjectNode json = Json.object();
    ArrayNode list = json.putArray("storage-credentials");
    storage
        .credentials()
        .forEach(
            (prefix, config) -> list.addObject().put("prefix", prefix).putPOJO("config", config));
    return json;
  }
}
