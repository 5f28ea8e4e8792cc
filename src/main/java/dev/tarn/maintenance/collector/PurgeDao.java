package dev.tarn.maintenance.collector;

import static java.util.Objects.requireNonNull;

import dev.tarn.catalog.Catalog;
import dev.tarn.catalog.Entry;
import dev.tarn.catalog.Rows;
import dev.tarn.change.Pointer;
import dev.tarn.storage.Location;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import org.jdbi.v3.core.Handle;
import org.jspecify.annotations.Nullable;

/** The SQL of purges. A purge is a state of its table's row, so it is as durable as the drop. */
final class PurgeDao {
  /**
   * A dropped table whose files are to be deleted.
   *
   * @param dueIn how long it can still be restored; null once the purge has begun
   */
  record Purge(
      UUID id,
      Catalog catalog,
      Pointer pointer,
      List<Location> claims,
      Entry.Flags flags,
      @Nullable Duration dueIn) {}

  private PurgeDao() {}

  /** Empty once the purge is over, or has been called off. */
  static Optional<Purge> find(Handle sql, UUID id) {
    return sql.select(
            """
            select c.*, e.metadata_location, e.metadata_sha256, e.metadata_bytes, e.borrowed, e.unsound, e.maintained, e.collections,
              array(select prefix from claim where entry_id = e.id) as claims,
              e.state, greatest(0, ceil(extract(epoch from e.purge_at - now()) * 1000)) as due_in
            from entry e join catalog c on c.id = e.catalog_id where e.id = ? and (e.state = 'PURGING' or e.purge_at is not null)
            """,
            id)
        .map(
            (row, context) ->
                new Purge(
                    id,
                    Rows.catalog(row),
                    requireNonNull(Rows.pointer(row)),
                    Rows.locations(row, "claims"),
                    Rows.flags(row),
                    row.getString("state").equals("PURGING")
                        ? null
                        : Duration.ofMillis(row.getLong("due_in"))))
        .findOne();
  }
}
