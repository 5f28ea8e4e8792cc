package dev.tarn.feed;

import com.google.common.collect.Comparators;
import dev.tarn.catalog.Catalog;
import dev.tarn.catalog.CatalogName;
import dev.tarn.catalog.NamespaceName;
import dev.tarn.catalog.Resolver;
import dev.tarn.http.Durations;
import dev.tarn.http.Paging;
import dev.tarn.http.Reply;
import dev.tarn.http.Request;
import dev.tarn.http.Route;
import dev.tarn.storage.Text;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import org.apache.iceberg.exceptions.BadRequestException;

/** The long poll for a catalog's changes. */
public record FeedRoute(Resolver resolver, ChangeFeed feed, ChangeWatch watch) {
  private static final Duration LONGEST_WAIT = Duration.ofSeconds(60);

  /**
   * One answer.
   *
   * @param next the cursor to go on from, which moves past hidden changes too
   * @param more whether the next request would be answered at once
   */
  public record ChangePage(List<Event> changes, String next, boolean more) {}

  public List<Route> routes() {
    return List.of(Route.get(Route.TARN_CATALOG + "/changes", this::begin));
  }

  private Reply begin(Request request) {
    long deadline = System.nanoTime() + waitOf(request).toNanos();
    Catalog catalog = catalog(request);
    watch.number();
    return answer(request, catalog, start(request), deadline);
  }

  private Reply answer(Request request, Catalog catalog, long after, long deadline) {
    ChangeFeed.Batch batch =
        feed.read(
            request.caller(), catalog, namespace(request), after, Paging.request(request).size());
    Duration left = Duration.ofNanos(deadline - System.nanoTime());
    if (!batch.events().isEmpty() || batch.more() || left.isNegative() || watch.isClosed()) {
      return Reply.json(
          new ChangePage(batch.events(), feed.log().cursorAt(batch.through()), batch.more()));
    }
    return request.suspend(
        watch.await(request.caller(), catalog.id(), batch.through(), left),
        resumed -> answer(resumed, catalog(resumed), batch.through(), deadline));
  }

  private Catalog catalog(Request request) {
    return Resolver.requireOwn(
        resolver.visibleCatalog(request.caller(), CatalogName.from(request)));
  }

  private long start(Request request) {
    Optional<String> after =
        request.query("after").map(String::strip).filter(text -> !text.isEmpty());
    Optional<Instant> since = request.time("since");
    if (after.isPresent() && since.isPresent()) {
      throw new BadRequestException("Cannot start both after a cursor and since a time. Give one.");
    }
    return after
        .map(feed::positionOf)
        .or(() -> since.map(feed::positionAt))
        .orElse(ChangeFeed.OLDEST);
  }

  private static List<String> namespace(Request request) {
    return request
        .query("namespace")
        .filter(joined -> !joined.isEmpty())
        .map(joined -> NamespaceName.parse(CatalogName.from(request), joined).levels())
        .orElse(List.of());
  }

  private static Duration waitOf(Request request) {
    String typed = request.query("wait").filter(text -> !text.isBlank()).orElse("0s");
    Duration wait =
        Durations.parse(typed)
            .orElseThrow(
                () ->
                    new BadRequestException(
                        "Cannot read wait=%s: it takes a number with its unit, such as 30s.",
                        Text.quote(typed)));
    return Comparators.min(wait, LONGEST_WAIT);
  }
}
