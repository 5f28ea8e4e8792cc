package dev.tarn.history;

import static java.util.Objects.requireNonNull;

import dev.tarn.catalog.Entry;
import dev.tarn.catalog.Rows;
import dev.tarn.change.Pointer;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.jdbi.v3.core.Handle;

/** Reads the commits that each swap of a pointer has recorded. */
public final class HistoryDao {
  /** In a commit's summary, what comes before the id of a snapshot that it adds. */
  private static final String ADDS = "add-snapshot ";

  /** One commit to a table. */
  public record Commit(
      long version, Pointer pointer, String summary, String member, Instant time) {}

  private HistoryDao() {}

  static List<Commit> before(Handle sql, Entry table, long version, int limit) {
    return sql.select(
            "select * from history where entry_id = ? and version < ? order by version desc limit ?",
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

  static Map<Long, String> authors(Handle sql, Entry table, List<Long> snapshotIds) {
    return sql.createQuery(
            """
      select distinct on (step) step, member from history, unnest(string_to_array(summary, ', ')) step
      where entry_id = :table and step = any(:steps) order by step, version desc
      """)
        .bind("table", table.id())
        .bindArray("steps", String.class, snapshotIds.stream().map(id -> ADDS + id).toList())
        .map(
            (row, context) ->
                Map.entry(
                    Long.valueOf(row.getString("step").substring(ADDS.length())),
                    row.getString("member")))
        .collect(Collectors.toMap(Map.Entry::getKey, Map.Entry::getValue));
  }

  /** Forgets commits that another replaced over 30 days ago; so a quiet table's last one stays. */
  public static int expire(Handle sql) {
    return sql.execute(
        """
        delete from history where (entry_id, version) in (
          select entry_id, version from history old
          where at < now() - interval '30 days' and exists (
            select from history later
            where later.entry_id = old.entry_id and later.version > old.version and later.at < now() - interval '30 days')
          limit 5000 for update skip locked)
        """);
  }
}
