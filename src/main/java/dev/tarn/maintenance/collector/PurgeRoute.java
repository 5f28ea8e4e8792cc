package dev.tarn.maintenance.collector;

import dev.tarn.catalog.CatalogName;
import dev.tarn.http.Invalid;
import dev.tarn.http.Reply;
import dev.tarn.http.Request;
import dev.tarn.http.Route;
import java.time.Instant;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** The purge of a table that was dropped before. */
public record PurgeRoute(Purges purges) {
  /** With {@code now}, the purge does not wait for the catalog's delay. */
  public record PurgeRequest(boolean now) {}

  /** When the files will be deleted; null if that has begun. */
  public record Purging(@Nullable Instant purgeTime) {}

  public Route route() {
    return Route.post(Route.TARN_CATALOG + "/dropped/{id}:purge", this::purge);
  }

  private Reply purge(Request request) {
    boolean now = request.body(PurgeRequest.class).now();
    UUID id = Invalid.refuse("read the id", () -> UUID.fromString(request.path("id").strip()));
    return Reply.json(
        new Purging(
            purges
                .purgeDropped(request.caller(), CatalogName.from(request), id, now)
                .orElse(null)));
  }
}
