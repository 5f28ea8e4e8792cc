package dev.tarn.table.commit;

import dev.tarn.catalog.EntryName;
import dev.tarn.catalog.Kind;
import dev.tarn.http.Json;
import dev.tarn.http.ProtoJson;
import dev.tarn.http.Reply;
import dev.tarn.http.Route;
import java.util.List;

/** The server's part of {@code tarn import}. */
public record ImportRoutes(Imports imports) {
  public List<Route> routes() {
    return List.of(
        route(Kind.TABLE, "/tables/{table}/import"), route(Kind.VIEW, "/views/{view}/import"));
  }

  private Route route(Kind kind, String path) {
    return Route.post(
        Route.TARN_NAMESPACE + path,
        request -> {
          ProtoJson body =
              request.body(
                  json -> new ProtoJson(json, List.of("metadataLocation", "validateOnly")));
          Imports.Outcome outcome =
              imports.follow(
                  request.caller(),
                  kind,
                  EntryName.from(request, kind),
                  body.text("metadataLocation"),
                  body.flag("validateOnly"));
          return Reply.json(Json.object().put("outcome", outcome.name()));
        });
  }
}
