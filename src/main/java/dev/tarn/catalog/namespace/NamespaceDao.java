package dev.tarn.catalog.namespace;

import dev.tarn.catalog.Catalog;
import dev.tarn.catalog.Namespace;
import dev.tarn.catalog.Resolver;
import dev.tarn.db.Page;
import dev.tarn.storage.Location;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.apache.iceberg.util.JsonUtil;
import org.jdbi.v3.core.Handle;
import org.jspecify.annotations.Nullable;

/** The SQL of namespaces. */
final class NamespaceDao {
  private NamespaceDao() {}

  /** Returns false if the name is taken. */
  static boolean insert(
      Handle sql, Namespace namespace, @Nullable Namespace parent, Map<String, String> properties) {
    return sql.createUpdate(
                """
                insert into namespace (id, catalog_id, parent_id, lineage, levels, name, path_sha256, prefix, properties)
                values (:id, :catalog, :parent, :lineage, :levels, :name, :sha256, :prefix, cast(:properties as jsonb))
                on conflict (catalog_id, path_sha256) do nothing
                """)
            .bind("id", namespace.id())
            .bind("catalog", namespace.catalog().id())
            .bindBySqlType("parent", parent == null ? null : parent.id(), java.sql.Types.OTHER)
            .bindArray("lineage", UUID.class, namespace.ancestorIds())
            .bindArray("levels", String.class, namespace.name().levels())
            .bind("name", namespace.name().lastLevel())
            .bind("sha256", namespace.name().sha256())
            .bind("prefix", namespace.location().prefix())
            .bind("properties", toJson(properties))
            .execute()
        == 1;
  }

  static List<String> topLevel(Handle sql, Catalog catalog, Page.Request page) {
    return sql.select(
            "select name from namespace where catalog_id = ? and parent_id is null and name > ? order by name limit ?",
            catalog.id(),
            page.after(),
            page.limit())
        .mapTo(String.class)
        .list();
  }

  static List<String> children(Handle sql, Namespace parent, Page.Request page) {
    return sql.select(
            "select name from namespace where parent_id = ? and name > ? order by name limit ?",
            parent.id(),
            page.after(),
            page.limit())
        .mapTo(String.class)
        .list();
  }

  /** The stored properties, without the location. */
  static Map<String, String> properties(Handle sql, Namespace namespace, boolean lock) {
    return sql.select(
            "select jsonb_build_object('all', properties) from namespace where id = ?"
                + (lock ? " for no key update" : ""),
            namespace.id())
        .mapTo(String.class)
        .findOne()
        .map(json -> JsonUtil.parse(json, node -> JsonUtil.getStringMap("all", node)))
        .orElseThrow(() -> Resolver.missing(namespace.name()));
  }

  static void setProperties(Handle sql, Namespace namespace, Map<String, String> properties) {
    sql.execute(
        "update namespace set properties = cast(? as jsonb) where id = ?",
        toJson(properties),
        namespace.id());
  }

  static void setLocation(Handle sql, Namespace namespace, Location location) {
    sql.execute("update namespace set prefix = ? where id = ?", location.prefix(), namespace.id());
  }

  /** Constraints make this fail while the namespace holds anything, even under a race. */
  static boolean delete(Handle sql, Namespace namespace) {
    return sql.execute("delete from namespace where id = ?", namespace.id()) == 1;
  }

  private static String toJson(Map<String, String> properties) {
    return JsonUtil.mapper().valueToTree(properties).toString();
  }
}
