package dev.tarn.maintenance.collector;

import static java.util.Objects.requireNonNull;

import dev.tarn.catalog.Catalog;
import dev.tarn.catalog.Rows;
import dev.tarn.change.Pointer;
import dev.tarn.storage.Location;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import org.jdbi.v3.core.Handle;

/** The SQL of purges. A purge is a state of its table's row, so it is as durable as the drop. */
final class PurgeDao {
  /** A dropped table whose files are to be deleted. */
  record Purge(UUID id, Catalog catalog, Pointer pointer, List<Location> claims, int failures) {}

  private static final String LEASE = "now() + interval '2 minutes'";

  private PurgeDao() {}

  /** Takes a purge for this process, until its lease runs out. */
  static Purge lease(Handle sql, UUID id) {
    return sql.select(
            """
            update entry e set purge_due_at = %s from catalog c where c.id = e.catalog_id and e.id = ?
            returning c.*, e.metadata_location, e.metadata_sha256, e.metadata_bytes, e.purge_failures,
                      array(select prefix from claim where entry_id = e.id) as claims
            """
                .formatted(LEASE),
            id)
        .map(
            (row, context) ->
                new Purge(
                    id,
                    Rows.catalog(row),
                    requireNonNull(Rows.pointer(row)),
                    Rows.locations(row, "claims"),
                    row.getInt("purge_failures")))
        .one();
  }

  /** Locks a purge that no process is working on. */
  static Optional<UUID> nextDue(Handle sql) {
    return sql.select(
            "select id from entry where purge_due_at <= now() order by purge_due_at limit 1 for update skip locked")
        .mapTo(UUID.class)
        .findOne();
  }

  /** Returns false if another process has finished the purge. */
  static boolean renew(Handle sql, Purge purge) {
    return sql.execute(
            "update entry set purge_due_at = " + LEASE + " where id = ? and state = 'PURGING'",
            purge.id())
        == 1;
  }

  static void retryLater(Handle sql, Purge purge, Duration pause) {
    sql.execute(
        """
        update entry set purge_due_at = now() + ? * interval '1 second', purge_failures = purge_failures + 1
        where id = ? and state = 'PURGING'
        """,
        pause.toSeconds(),
        purge.id());
  }

  static void finish(Handle sql, Purge purge) {
    sql.execute("update entry set state = 'GONE', purge_due_at = null where id = ?", purge.id());
  }
}
