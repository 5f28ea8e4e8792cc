package dev.tarn.history;

import static java.util.Objects.requireNonNull;

import dev.tarn.access.Resource;
import dev.tarn.catalog.Catalog;
import dev.tarn.catalog.Kind;
import dev.tarn.catalog.NamespaceName;
import dev.tarn.catalog.Rows;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.OffsetDateTime;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import org.jdbi.v3.core.Handle;

/** The SQL of dropped tables and views. */
final class DroppedDao {
  private static final String SELECT =
      """
      select e.*, n.lineage, array(select prefix from claim where entry_id = e.id order by prefix) as claims
      from entry e left join namespace n on n.id = e.namespace_id
      where e.catalog_id = ? and e.state = 'DROPPED' and (e.released_at > now() - interval '7 days' or e.purge_at is not null)
      """;

  private DroppedDao() {}

  static List<Dropped> list(Handle sql, Catalog catalog, UUID after, int limit) {
    return sql.select(SELECT + "and e.id > ? order by e.id limit ?", catalog.id(), after, limit)
        .map((row, context) -> dropped(catalog, row))
        .list();
  }

  static Optional<Dropped> find(Handle sql, Catalog catalog, UUID id) {
    return sql.select(SELECT + "and e.id = ?", catalog.id(), id)
        .map((row, context) -> dropped(catalog, row))
        .findOne();
  }

  private static Dropped dropped(Catalog catalog, ResultSet row) throws SQLException {
    List<String> levels =
        row.getArray("dropped_from") == null
            ? List.of()
            : List.of((String[]) row.getArray("dropped_from").getArray());
    Resource home =
        row.getArray("lineage") == null
            ? catalog.resource()
            : catalog
                .resource()
                .child(
                    Resource.Level.NAMESPACE,
                    "namespaces",
                    String.join(NamespaceName.SEPARATOR, levels),
                    List.of((UUID[]) row.getArray("lineage").getArray()));
    OffsetDateTime purgeTime = row.getObject("purge_at", OffsetDateTime.class);
    return new Dropped(
        row.getObject("id", UUID.class),
        Kind.valueOf(row.getString("kind")),
        levels,
        row.getString("name"),
        home,
        row.getLong("version"),
        Rows.locations(row, "claims"),
        requireNonNull(Rows.pointer(row)),
        Rows.flags(row),
        row.getString("updated_by"),
        row.getObject("released_at", OffsetDateTime.class).toInstant(),
        purgeTime == null ? null : purgeTime.toInstant());
  }
}
