package dev.tarn.faults;

import static org.awaitility.Awaitility.await;

import dev.tarn.faults.check.History.Logged;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.jdbi.v3.core.Jdbi;
import org.jdbi.v3.core.JdbiException;
import org.jdbi.v3.core.mapper.RowMapper;

/** Reads what Tarn has recorded of a table, straight from Postgres and by index. */
final class Records {
  private static final String TABLE_ID =
      """
      (select subject_id from change_log
       where parent_id = :namespace and name = :table and action = 'CREATE'
       union
       select subject_id from change_pending where name = :table and action = 'CREATE')
      """;

  private static final String LOG =
      """
      select member, action, coalesce(previous_location, '') as previous, coalesce(metadata_location, '') as pointer,
             array(select jsonb_array_elements_text(details -> 'addedSnapshotIds')::bigint) as snapshots
      from (select false as pending, * from change_log union all select true, * from change_pending) change
      where subject_id = %s order by pending, position
      """
          .formatted(TABLE_ID);

  private final Jdbi database;
  private final UUID namespace;

  /** For a database that has one namespace {@code ns}. */
  Records(Jdbi database) {
    this.database = database;
    namespace =
        database.withHandle(
            sql ->
                sql.select("select id from namespace where name = 'ns'").mapTo(UUID.class).one());
  }

  List<Logged> log(String table) {
    return select(
        LOG,
        table,
        (row, context) ->
            new Logged(
                row.getString("member"),
                row.getString("action"),
                row.getString("previous"),
                row.getString("pointer"),
                List.of((Long[]) row.getArray("snapshots").getArray())));
  }

  /**
   * The manifest lists of the retired snapshots that are not released yet, each with when it will
   * be.
   */
  List<Map.Entry<String, Instant>> retired(String table) {
    return select(
        "select path, release_at from retired_file where is_snapshot and release_at > now() and entry_id = "
            + TABLE_ID,
        table,
        (row, context) ->
            Map.entry(row.getString("path"), row.getTimestamp("release_at").toInstant()));
  }

  private <T> List<T> select(String query, String table, RowMapper<T> mapper) {
    return await("Postgres")
        .pollInSameThread()
        .pollDelay(Duration.ZERO)
        .ignoreExceptionsInstanceOf(JdbiException.class)
        .until(
            () ->
                database.withHandle(
                    sql ->
                        sql.createQuery(query)
                            .bind("namespace", namespace)
                            .bind("table", table)
                            .map(mapper)
                            .list()),
            rows -> true);
  }
}
