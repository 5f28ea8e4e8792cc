package dev.tarn.access.iam;

import dev.tarn.access.GrantDao;
import dev.tarn.access.Permission;
import dev.tarn.access.Resource;
import java.util.List;
import java.util.Optional;
import org.jdbi.v3.core.Handle;

/** The SQL of custom roles. */
final class RoleDao {
  private RoleDao() {}

  /** Locks the role too, if this is a transaction. */
  static Optional<CustomRole> find(Handle sql, String name) {
    return sql.select(
            "select * from custom_role where name = ?"
                + (sql.isInTransaction() ? " for no key update" : ""),
            name)
        .registerColumnMapper(Permission.class, GrantDao.PERMISSION)
        .mapTo(CustomRole.class)
        .findOne();
  }

  static List<CustomRole> list(Handle sql, Resource project) {
    return sql.select(
            "select * from custom_role where starts_with(name, ?) order by name",
            project.name() + "/")
        .registerColumnMapper(Permission.class, GrantDao.PERMISSION)
        .mapTo(CustomRole.class)
        .list();
  }

  /** Returns false if the name is taken. */
  static boolean insert(Handle sql, CustomRole role) {
    return sql.execute(
            "insert into custom_role (name, title, description, permissions) values (?, ?, ?, ?) on conflict do nothing",
            role.name(),
            role.title(),
            role.description(),
            role.permissionNames().toArray(String[]::new))
        == 1;
  }

  static void update(Handle sql, CustomRole role) {
    sql.execute(
        "update custom_role set title = ?, description = ?, permissions = ? where name = ?",
        role.title(),
        role.description(),
        role.permissionNames().toArray(String[]::new),
        role.name());
  }

  /** Deleting a role also deletes its bindings. */
  static void delete(Handle sql, CustomRole role) {
    sql.execute("delete from custom_role where name = ?", role.name());
  }
}
