package dev.tarn.federation;

import dev.tarn.catalog.Catalog;
import java.util.Optional;
import org.jdbi.v3.core.Handle;

/** The SQL of refresh statuses. */
final class RefreshStatusDao {
  private RefreshStatusDao() {}

  static void save(Handle sql, Catalog catalog, RefreshStatus status) {
    sql.execute(
        """
        insert into refresh_status (catalog_id, started_at, ended_at, code, message)
        select id, ?, ?, ?, ? from catalog where id = ? and version = ? for key share
        on conflict (catalog_id) do update
        set started_at = excluded.started_at, ended_at = excluded.ended_at, code = excluded.code, message = excluded.message
        """,
        status.started(),
        status.ended(),
        status.code(),
        status.message(),
        catalog.id(),
        catalog.version());
  }

  static Optional<RefreshStatus> find(Handle sql, Catalog catalog) {
    return sql.select(
            "select started_at as started, ended_at as ended, code, message from refresh_status where catalog_id = ?",
            catalog.id())
        .mapTo(RefreshStatus.class)
        .findOne();
  }
}
