package dev.tarn.table;

import dev.tarn.access.Caller;
import dev.tarn.access.audit.AuditDao;
import dev.tarn.access.idempotency.IdempotencyDao;
import dev.tarn.catalog.AvailableName;
import dev.tarn.catalog.Entry;
import dev.tarn.catalog.Kind;
import dev.tarn.catalog.Namespace;
import dev.tarn.change.Pointer;
import dev.tarn.db.Page;
import java.util.List;
import org.jdbi.v3.core.Handle;

/** The SQL of tables and views. Each change applies only if the row is still as it was read. */
public final class EntryDao {
  /** How long a staged table keeps its location after its creator was last heard from. */
  private static final String RESERVED_UNTIL = "now() + interval '24 hours'";

  private static final String SAME_NAME =
      " where id = ? and state = 'LIVE' and namespace_id = ? and name = ?";

  private EntryDao() {}

  static List<String> list(Handle sql, Namespace namespace, Kind kind, Page.Request page) {
    return sql.select(
            """
            select name from entry
            where namespace_id = ? and kind = ? and state = 'LIVE' and name > ?
            order by name limit ?
            """,
            namespace.id(),
            kind,
            page.after(),
            page.limit())
        .mapTo(String.class)
        .list();
  }

  /** Makes the pointer the entry's own, and the entry live, and adds that to its history. */
  public static boolean swap(
      Handle sql, Caller caller, Entry entry, Pointer pointer, String summary) {
    String statement =
        entry.version() == 0
            ? """
              insert into entry (id, catalog_id, namespace_id, name, kind, state, version,
                metadata_location, metadata_sha256, metadata_bytes, updated_by)
              values (:id, :catalog, :namespace, :name, :kind, 'LIVE', 1, :location, :sha256, :bytes, :member)
              """
            : """
              update entry
              set namespace_id = :namespace, name = :name, state = 'LIVE', released_at = null,
                  metadata_location = :location, metadata_sha256 = :sha256, metadata_bytes = :bytes,
                  version = version + 1, updated_by = :member, updated_at = now()
              where id = :id and version = :version
              """;
    String withHistory =
        """
        with swapped as (%s returning *)
        insert into history (entry_id, version, metadata_location, metadata_sha256, metadata_bytes, summary, member)
        select id, version, metadata_location, metadata_sha256, metadata_bytes, :summary, updated_by from swapped
        """;
    return sql.createUpdate(withHistory.formatted(statement))
            .bind("summary", summary)
            .bind("id", entry.id())
            .bind("catalog", entry.catalog().id())
            .bind("namespace", entry.namespace().id())
            .bind("name", entry.name().name())
            .bind("kind", entry.kind())
            .bind("version", entry.version())
            .bind("location", pointer.location())
            .bind("sha256", pointer.sha256().asBytes())
            .bind("bytes", pointer.bytes())
            .bind("member", caller.member())
            .execute()
        == 1;
  }

  /** Holds an entry as it is until the transaction ends; false if it has changed. */
  public static boolean hold(Handle sql, Entry entry) {
    return sql.select(
            "select true from entry where id = ? and version = ? for no key update",
            entry.id(),
            entry.version())
        .mapTo(Boolean.class)
        .findOne()
        .isPresent();
  }

  /** Whether a swap has been applied, whatever has come after it. */
  public static boolean wasSwapped(Handle sql, Entry entry, Pointer pointer) {
    return sql.select(
            "select exists (select from history where entry_id = ? and version = ? + 1 and metadata_location = ?)",
            entry.id(),
            entry.version(),
            pointer.location())
        .mapTo(Boolean.class)
        .one();
  }

  public static void reserve(Handle sql, Caller caller, Entry table) {
    sql.execute(
        """
        insert into entry (id, catalog_id, namespace_id, name, kind, state, version, updated_by, released_at)
        values (?, ?, ?, ?, 'TABLE', 'STAGED', 1, ?, %s)
        """
            .formatted(RESERVED_UNTIL),
        table.id(),
        table.catalog().id(),
        table.namespace().id(),
        table.name().name(),
        caller.member());
  }

  /** Returns false if the reservation has been committed or taken over meanwhile. */
  public static boolean extendReservation(Handle sql, Entry table) {
    return sql.execute(
            "update entry set released_at = "
                + RESERVED_UNTIL
                + " where id = ? and state = 'STAGED'",
            table.id())
        == 1;
  }

  static boolean rename(Handle sql, Caller caller, Entry entry, AvailableName target) {
    return sql.execute(
            "update entry set namespace_id = ?, name = ?, version = version + 1, updated_by = ?, updated_at = now()"
                + SAME_NAME,
            target.namespace().id(),
            target.name().name(),
            caller.member(),
            entry.id(),
            entry.namespace().id(),
            entry.name().name())
        == 1;
  }

  /** Frees a live entry's name, and records who did. */
  public static boolean release(Handle sql, Caller caller, Entry entry, Entry.State state) {
    boolean released =
        sql.execute(
                "update entry set state = ?, dropped_from = ?, released_at = now(), version = version + 1, updated_by = ?, updated_at = now()"
                    + SAME_NAME,
                state,
                entry.name().namespace().levels().toArray(String[]::new),
                caller.member(),
                entry.id(),
                entry.namespace().id(),
                entry.name().name())
            == 1;
    if (released) {
      String verb =
          state == Entry.State.DROPPED
              ? "drop"
              : state == Entry.State.PURGING ? "purge" : "unregister";
      AuditDao.record(
          sql, caller, entry.kind().action(verb), entry.resource(), entry.pointer().location());
      IdempotencyDao.claim(sql, caller, entry.id().toString());
    }
    return released;
  }

  /** Forgets some entries that were released a week ago; returns how many. */
  static int forgetReleased(Handle sql) {
    return sql.execute(
        """
        delete from entry where id in (
          select id from entry where released_at < now() - interval '7 days' and state <> 'PURGING'
          limit 1000 for update skip locked)
        """);
  }
}
