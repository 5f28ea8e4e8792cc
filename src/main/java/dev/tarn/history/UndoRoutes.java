package dev.tarn.history;

import static dev.tarn.http.Route.TARN_CATALOG;
import static dev.tarn.http.Route.TARN_NAMESPACE;
import static dev.tarn.http.Route.get;
import static dev.tarn.http.Route.post;

import com.google.common.base.Ascii;
import dev.tarn.catalog.CatalogName;
import dev.tarn.catalog.Entry;
import dev.tarn.catalog.EntryName;
import dev.tarn.catalog.Kind;
import dev.tarn.db.Page;
import dev.tarn.http.Invalid;
import dev.tarn.http.Json;
import dev.tarn.http.Paging;
import dev.tarn.http.ProtoJson;
import dev.tarn.http.Reply;
import dev.tarn.http.Request;
import dev.tarn.http.Route;
import dev.tarn.table.Entries;
import java.util.List;
import java.util.UUID;
import org.apache.iceberg.util.JsonUtil;

/** Bringing back what was dropped, and what a table was before. */
public record UndoRoutes(Undrop undrop, History history, Entries entries) {
  private static final String TABLE = TARN_NAMESPACE + "/tables/{table}";

  public List<Route> routes() {
    return List.of(
        get(TARN_CATALOG + "/dropped", this::dropped),
        post(TARN_CATALOG + "/dropped/{id}:restore", this::restore)
            .replayedBy((request, id) -> restored(again(request, id))),
        get(TABLE + "/history", this::commits),
        post(TABLE + "/rollback", this::rollBack)
            .replayedBy((request, id) -> rolledBack(again(request, id))));
  }

  private Reply dropped(Request request) {
    return Paging.reply(
        "dropped",
        undrop.list(request.caller(), CatalogName.from(request), Paging.request(request)),
        dropped ->
            Json.object()
                .put("id", dropped.id().toString())
                .put("kind", Ascii.toLowerCase(dropped.kind().name()))
                .putPOJO("namespace", dropped.levels())
                .put("name", dropped.name())
                .put("member", dropped.member())
                .put("dropTime", dropped.time().toString())
                .put("expireTime", dropped.time().plus(Undrop.WINDOW).toString()));
  }

  private Reply restore(Request request) {
    ProtoJson body = request.body(json -> new ProtoJson(json, List.of("namespace", "name")));
    UUID id = Invalid.refuse("read the id", () -> UUID.fromString(request.path("id").strip()));
    Entry restored =
        undrop.restore(
            request.caller(),
            CatalogName.from(request),
            id,
            body.texts("namespace"),
            body.text("name"));
    return restored(restored);
  }

  private Entry again(Request request, String id) {
    return entries
        .loadAgain(request.caller(), CatalogName.from(request), UUID.fromString(id))
        .entry();
  }

  private static Reply restored(Entry restored) {
    return Reply.json(
        Json.object()
            .putPOJO("namespace", restored.name().namespace().levels())
            .put("name", restored.name().name()));
  }

  private Reply commits(Request request) {
    Page.Request page = Paging.request(request);
    return Paging.reply(
        "commits",
        history.list(
            request.caller(), EntryName.from(request, Kind.TABLE), Paging.number(page), page),
        commit ->
            Json.object()
                .put("version", commit.version())
                .put("time", commit.time().toString())
                .put("member", commit.member())
                .put("summary", commit.summary())
                .put("metadataLocation", commit.pointer().location()));
  }

  private Reply rollBack(Request request) {
    long version = request.body(json -> JsonUtil.getLong("version", json));
    return rolledBack(
        history.rollBack(request.caller(), EntryName.from(request, Kind.TABLE), version));
  }

  private static Reply rolledBack(Entry table) {
    return Reply.json(
        Json.object()
            .put("version", table.version())
            .put("metadataLocation", table.pointer().location()));
  }
}
