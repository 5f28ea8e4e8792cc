package dev.tarn.access;

import java.util.EnumSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Objects;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Stream;
import org.jdbi.v3.core.Handle;

/** Reads a caller's grants. */
final class GrantDao {
  private GrantDao() {}

  /**
   * A table's namespace is looked up on each read, so that its grants follow a rename and end when
   * it is dropped.
   */
  static Grants of(Handle sql, Set<String> memberships) {
    return sql.createQuery(
            """
            select b.resource_id, b.role, r.permissions, coalesce(p.remote_containers, n.catalog_id || n.lineage) as containers
            from role_binding b
            join iam_policy p using (resource_id)
            left join custom_role r on r.name = b.custom_role
            left join entry e on e.id = p.entry_id and e.state = 'LIVE'
            left join namespace n on n.id = coalesce(p.namespace_id, e.namespace_id)
            where b.member = any(:memberships) and (p.entry_id is null or e.id is not null)
            """)
        .bindArray("memberships", String.class, memberships)
        .reduceResultSet(
            new Grants(new HashMap<>(), new HashSet<>()),
            (grants, row, context) -> {
              Set<Permission> held =
                  grants
                      .permissions()
                      .computeIfAbsent(
                          row.getObject("resource_id", UUID.class),
                          id -> EnumSet.noneOf(Permission.class));
              PredefinedRole.named(row.getString("role"))
                  .ifPresent(role -> held.addAll(role.permissions()));
              if (row.getArray("permissions") != null) {
                Stream.of((String[]) row.getArray("permissions").getArray())
                    .map(Permission::parse)
                    .forEach(held::add);
              }
              if (row.getString("containers") != null) {
                Stream.of((UUID[]) row.getArray("containers").getArray())
                    .filter(Objects::nonNull)
                    .forEach(grants.containers()::add);
              }
              return grants;
            });
  }
}
