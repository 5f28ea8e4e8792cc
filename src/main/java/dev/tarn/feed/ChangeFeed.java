package dev.tarn.feed;

import com.google.common.base.Ascii;
import dev.tarn.access.Access;
import dev.tarn.access.Caller;
import dev.tarn.catalog.Catalog;
import dev.tarn.change.ChangeLog;
import dev.tarn.change.LoggedChange;
import dev.tarn.db.Database;
import dev.tarn.http.ApiException;
import dev.tarn.storage.Text;
import java.time.Instant;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.iceberg.exceptions.BadRequestException;
import org.apache.iceberg.exceptions.ServiceUnavailableException;

/** Reads a catalog's changes in commit order, for followers and for webhooks. */
public record ChangeFeed(Database database, Access access, ChangeLog log) {
  /** Stands for the position where the log begins, wherever that is when it is read. */
  public static final long OLDEST = -1;

  private static final Pattern CURSOR = Pattern.compile("(\\d{1,18})\\.([0-9a-f-]{36})?");

  /**
   * Part of the feed.
   *
   * @param through the position to go on from, which lies past hidden changes too
   * @param more whether the log goes on past it
   */
  public record Batch(List<Event> events, long through, boolean more) {}

  /** The log no longer has, or never had, what follows a position. */
  public static final class CursorGoneException extends ApiException {
    private CursorGoneException() {
      super(
          410,
          "OUT_OF_RANGE",
          "CursorGoneException",
          "Cannot go on from this point: it lies before the oldest change that is kept, or the database has been restored to"
              + " an earlier one. Take a new cursor with after=now, then read the tables again.");
    }
  }

  /**
   * Reads up to a number of changes, of which some may be left out.
   *
   * @param namespace only what lies in or below it; empty for the whole catalog
   */
  public Batch read(Caller caller, Catalog catalog, List<String> namespace, long after, int limit) {
    long last = log.bounds().lastPosition();
    List<LoggedChange> changes =
        database.query(sql -> FeedDao.between(sql, catalog.id(), after, last, limit + 1));
    // Asked afterwards, since an expiry may have overtaken the read.
    if (after != OLDEST && after < log.bounds().startPosition()) {
      throw new CursorGoneException();
    }
    boolean more = changes.size() > limit;
    List<Event> events =
        new Visibility(database, access, caller)
            .filter(catalog, more ? changes.subList(0, limit) : changes).stream()
                .filter(event -> event.touches(namespace))
                .toList();
    return new Batch(events, more ? changes.get(limit - 1).position() : last, more);
  }

  /** The position that a client means by a cursor, or by the word {@code now}. */
  long positionOf(String typed) {
    String cursor = Ascii.toLowerCase(typed);
    long last = log.bounds().lastPosition();
    if (cursor.equals("now")) {
      return last;
    }
    Matcher parts = CURSOR.matcher(cursor);
    if (!parts.matches()) {
      throw new BadRequestException(
          "Cannot read after=%s: it takes a cursor from an earlier answer, or now.",
          Text.quote(typed));
    }
    if (Long.parseLong(parts.group(1)) > last && !database.isPrimary()) {
      throw new ServiceUnavailableException(
          "Cannot go on from this cursor: this region has yet to catch up with it. Try again shortly.");
    }
    return log.positionOf(cursor).orElseThrow(CursorGoneException::new);
  }

  /** The position after which lie all the kept changes that are later than a moment. */
  long positionAt(Instant moment) {
    ChangeLog.Bounds bounds = log.bounds();
    return moment.isBefore(bounds.startTime())
        ? OLDEST
        : log.positionAt(moment).orElse(bounds.lastPosition());
  }
}
