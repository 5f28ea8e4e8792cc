package dev.tarn.api.iceberg;

import static dev.tarn.http.Route.CATALOG;
import static dev.tarn.http.Route.NAMESPACE;
import static dev.tarn.http.Route.action;
import static dev.tarn.http.Route.get;

import dev.tarn.catalog.CatalogName;
import dev.tarn.catalog.EntryName;
import dev.tarn.catalog.Kind;
import dev.tarn.catalog.NamespaceName;
import dev.tarn.http.Paging;
import dev.tarn.http.Reply;
import dev.tarn.http.Request;
import dev.tarn.http.Route;
import dev.tarn.read.CatalogReader;
import dev.tarn.table.Entries;
import java.util.List;
import java.util.stream.Stream;
import org.apache.iceberg.util.JsonUtil;

/** The routes that tables and views share. */
public record EntryRoutes(CatalogReader reader, Entries entries) {
  public static final String TABLE = NAMESPACE + "/tables/{table}";
  public static final String VIEW = NAMESPACE + "/views/{view}";

  public List<Route> routes() {
    return Stream.concat(routes(Kind.TABLE, TABLE), routes(Kind.VIEW, VIEW)).toList();
  }

  private Stream<Route> routes(Kind kind, String entry) {
    return Stream.of(
        get(NAMESPACE + "/" + kind.collection(), request -> list(kind, request)),
        Route.check("HEAD", entry, request -> checkExists(kind, request)),
        action(
            "POST",
            CATALOG + "/" + kind.collection() + "/rename",
            request -> rename(kind, request)));
  }

  private void checkExists(Kind kind, Request request) {
    Read read = Read.of(request, reader);
    read.reader().checkExists(request.caller(), kind, read.entry(kind));
  }

  private Reply list(Kind kind, Request request) {
    Read read = Read.of(request, reader);
    NamespaceName namespace = read.namespace();
    return Paging.listing(
        request,
        "identifiers",
        page -> read.reader().names(request.caller(), kind, namespace, page),
        (json, name) -> {
          json.writeStartObject();
          JsonUtil.writeStringArray("namespace", namespace.levels(), json);
          json.writeStringField("name", name);
          json.writeEndObject();
        });
  }

  private void rename(Kind kind, Request request) {
    record Body(EntryName from, EntryName to) {}
    CatalogName catalog = CatalogName.from(request);
    Body body =
        request.body(
            json ->
                new Body(
                    IcebergBodies.identifier(catalog, "source", json),
                    IcebergBodies.identifier(catalog, "destination", json)));
    entries.rename(request.caller(), kind, body.from(), body.to());
  }
}
