package dev.tarn.catalog.admin;

import dev.tarn.catalog.Catalog;
import dev.tarn.catalog.CatalogName;
import dev.tarn.catalog.CatalogSettings;
import dev.tarn.catalog.Rows;
import dev.tarn.catalog.remote.FederationSettings;
import dev.tarn.storage.Location;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import org.apache.iceberg.exceptions.NoSuchWarehouseException;
import org.jdbi.v3.core.Handle;
import org.jdbi.v3.core.statement.Query;

/** The SQL of catalogs. */
public final class CatalogDao {
  private CatalogDao() {}

  /**
   * Locks a catalog's locations, and those of its namespaces and tables, until the transaction
   * ends. Catalogs do not overlap, so this keeps two requests from winning the same folder.
   */
  public static Catalog lock(Handle sql, Catalog catalog) {
    return sql.select("select * from catalog where id = ? for no key update", catalog.id())
        .map((row, context) -> Rows.catalog(row))
        .findOne()
        .orElseThrow(
            () -> new NoSuchWarehouseException("Catalog does not exist: %s", catalog.name()));
  }

  /** Keeps other transactions from creating or changing any catalog until this one ends. */
  static void lockAll(Handle sql) {
    sql.execute("lock table catalog in share row exclusive mode");
  }

  public static List<Catalog> all(Handle sql) {
    return sql.select("select * from catalog order by project, name")
        .map((row, context) -> Rows.catalog(row))
        .list();
  }

  static List<Catalog> inProject(Handle sql, String project, String after) {
    return sql.select(
            "select * from catalog where project = ? and name > ? order by name", project, after)
        .map((row, context) -> Rows.catalog(row))
        .list();
  }

  static Catalog insert(Handle sql, CatalogName name, CatalogSettings settings) {
    return bind(
            sql.createQuery(
                """
                insert into catalog (id, project, name, type, credential_mode, default_location,
                  restricted_locations, service_account, description, primary_location, max_metadata_bytes, federation)
                values (:id, :project, :name, :type, :mode, :location,
                  :restricted, :account, :description, :primary, :maxBytes, :federation::jsonb)
                returning *
                """),
            settings)
        .bind("id", UUID.randomUUID())
        .bind("project", name.project())
        .bind("name", name.id())
        .map((row, context) -> Rows.catalog(row))
        .one();
  }

  /** Stores new settings, unless the catalog has changed since it was read. */
  static Optional<Catalog> update(Handle sql, Catalog catalog, CatalogSettings settings) {
    return bind(
            sql.createQuery(
                """
                update catalog
                set credential_mode = :mode, default_location = :location, restricted_locations = :restricted,
                    service_account = :account, description = :description, max_metadata_bytes = :maxBytes, federation = :federation::jsonb,
                    version = version + 1, updated_at = now()
                where id = :id and version = :version
                returning *
                """),
            settings)
        .bind("id", catalog.id())
        .bind("version", catalog.version())
        .map((row, context) -> Rows.catalog(row))
        .findOne();
  }

  private static Query bind(Query query, CatalogSettings settings) {
    FederationSettings federation = settings.federation();
    return query
        .bind("federation", federation == null ? null : federation.toStored())
        .bind("type", settings.type())
        .bind("mode", settings.credentialMode())
        .bind("location", federation == null ? settings.defaultLocation().toString() : null)
        .bindArray(
            "restricted",
            String.class,
            settings.restrictedLocations().stream().map(Location::toString).toList())
        .bind("account", settings.serviceAccount())
        .bind("description", settings.description())
        .bind("primary", settings.primaryLocation())
        .bind("maxBytes", settings.maxMetadataBytes());
  }

  static boolean hasNamespace(Handle sql, Catalog catalog) {
    return sql.select("select exists (select from namespace where catalog_id = ?)", catalog.id())
        .mapTo(Boolean.class)
        .one();
  }

  /** A purge that keeps failing does not count, or a lost bucket would pin its catalog. */
  static boolean hasRunningPurge(Handle sql, Catalog catalog) {
    return sql.select(
            """
            select exists (
              select from entry where purge_due_at is not null and purge_failures < 3 and catalog_id = ?)
            """,
            catalog.id())
        .mapTo(Boolean.class)
        .one();
  }

  static void delete(Handle sql, Catalog catalog) {
    sql.execute(
        """
        update entry set state = 'GONE', purge_due_at = null, released_at = least(released_at, now())
        where catalog_id = ?
        """,
        catalog.id());
    sql.execute("delete from catalog where id = ?", catalog.id());
  }

  static boolean isSetUp(Handle sql) {
    return sql.select("select exists (select from setup_step)").mapTo(Boolean.class).one();
  }

  /** True for the one transaction that gets to create the local catalog. */
  static boolean beginSetUp(Handle sql) {
    return sql.execute("insert into setup_step values ('local catalog') on conflict do nothing")
        == 1;
  }
}
