package dev.tarn.table.commit;

import dev.tarn.catalog.Catalog;
import dev.tarn.catalog.EntryName;
import java.util.Optional;
import java.util.UUID;
import org.jdbi.v3.core.Handle;

/** The SQL of import marks. */
final class ImportMarkDao {
  /** The metadata file on which Tarn and the source last agreed, and under which name. */
  record Mark(String name, String location) {}

  private ImportMarkDao() {}

  /** Copies of a table share its UUID, so the mark of this name comes first. */
  static Optional<Mark> find(Handle sql, Catalog catalog, UUID uuid, EntryName name) {
    return sql.select(
            "select name, metadata_location from import_mark where catalog_id = ? and uuid = ? order by name = ? desc, marked_at desc limit 1",
            catalog.id(),
            uuid,
            name.toString())
        .map((row, context) -> new Mark(row.getString("name"), row.getString("metadata_location")))
        .findOne();
  }

  static void save(Handle sql, Catalog catalog, UUID uuid, Mark mark) {
    sql.execute(
        """
        insert into import_mark (catalog_id, uuid, name, metadata_location)
        select id, ?, ?, ? from catalog where id = ? for key share
        on conflict (catalog_id, uuid, md5(name)) do update set metadata_location = excluded.metadata_location, marked_at = now()
        """,
        uuid,
        mark.name(),
        mark.location(),
        catalog.id());
  }
}
