package dev.tarn.maintenance.collector;

import static java.util.Objects.requireNonNull;

import dev.tarn.catalog.Catalog;
import dev.tarn.catalog.Entry;
import dev.tarn.catalog.Rows;
import dev.tarn.change.Pointer;
import dev.tarn.storage.Location;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import org.jdbi.v3.core.Handle;

/** The SQL of purges. A purge is a state of its table's row, so it is as durable as the drop. */
final class PurgeDao {
  /** A dropped table whose files are to be deleted. */
  record Purge(
      UUID id, Catalog catalog, Pointer pointer, List<Location> claims, Entry.Flags flags) {}

  private PurgeDao() {}

  /** Empty once the purge is over. */
  static Optional<Purge> find(Handle sql, UUID id) {
    return sql.select(
            """
            select c.*, e.metadata_location, e.metadata_sha256, e.metadata_bytes, e.borrowed, e.unsound, e.maintained, e.collections,
              array(select prefix from claim where entry_id = e.id) as claims
            from entry e join catalog c on c.id = e.catalog_id where e.id = ? and e.state = 'PURGING'
            """,
            id)
        .map(
            (row, context) ->
                new Purge(
                    id,
                    Rows.catalog(row),
                    requireNonNull(Rows.pointer(row)),
                    Rows.locations(row, "claims"),
                    Rows.flags(row)))
        .findOne();
  }
}
