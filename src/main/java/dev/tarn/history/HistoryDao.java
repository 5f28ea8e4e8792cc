package dev.tarn.history;

import static java.util.Objects.requireNonNull;

import dev.tarn.catalog.Catalog;
import dev.tarn.catalog.Entry;
import dev.tarn.catalog.Rows;
import dev.tarn.change.ChangeLogDao;
import dev.tarn.change.LoggedChange;
import dev.tarn.change.Pointer;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.jdbi.v3.core.Handle;

/** Reads a table's commits from the change log. */
public final class HistoryDao {

  /** One commit to a table. */
  public record Commit(
      long version, Pointer pointer, String summary, String member, Instant time) {}

  private HistoryDao() {}

  static List<Commit> before(Handle sql, Entry table, long version, int limit) {
    return sql.select(
            """
            select *, details ->> 'summary' as summary from table_version
            where subject_id = ? and version < ? order by version desc limit ?
            """,
            table.id(),
            version,
            limit)
        .map(
            (row, context) ->
                new Commit(
                    row.getLong("version"),
                    requireNonNull(Rows.pointer(row)),
                    row.getString("summary"),
                    row.getString("member"),
                    row.getObject("at", OffsetDateTime.class).toInstant()))
        .list();
  }

  static List<LoggedChange> changes(Handle sql, Catalog catalog, long before, int limit) {
    return sql.select(
            """
          select %s from change_log
          where catalog_id = ? and position < ? and position > (select start_position from change_head) and kind <> 'CATALOG'
          order by position desc limit ?
          """
                .formatted(ChangeLogDao.BRIEF),
            catalog.id(),
            before,
            limit)
        .map(ChangeLogDao::read)
        .list();
  }

  static Map<Long, String> authors(Handle sql, Entry table, List<Long> snapshotIds) {
    return sql.createQuery(
            """
      select distinct on (id) id::bigint, member
            from table_version, jsonb_array_elements_text(details -> 'addedSnapshotIds') id
            where subject_id = :table and id::bigint = any(:ids) order by id, version desc
            """)
        .bind("table", table.id())
        .bindArray("ids", Long.class, snapshotIds)
        .map((row, context) -> Map.entry(row.getLong("id"), row.getString("member")))
        .collect(Collectors.toMap(Map.Entry::getKey, Map.Entry::getValue));
  }
}
