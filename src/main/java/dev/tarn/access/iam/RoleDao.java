package dev.tarn.access.iam;

import static java.util.stream.Collectors.toSet;

import dev.tarn.access.Permission;
import dev.tarn.access.Resource;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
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
        .map((row, context) -> role(row))
        .findOne();
  }

  static List<CustomRole> list(Handle sql, Resource project) {
    return sql.select(
            "select * from custom_role where starts_with(name, ?) order by name",
            project.name() + "/")
        .map((row, context) -> role(row))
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

  private static CustomRole role(ResultSet row) throws SQLException {
    return new CustomRole(
        row.getString("name"),
        row.getString("title"),
        row.getString("description"),
        Stream.of((String[]) row.getArray("permissions").getArray())
            .map(Permission::parse)
            .collect(toSet()));
  }
}
