package dev.tarn.maintenance.retention;

import dev.tarn.access.Resource;
import dev.tarn.catalog.Catalog;
import dev.tarn.catalog.CatalogName;
import java.time.Duration;
import java.time.OffsetDateTime;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import org.jdbi.v3.core.Handle;

/** The SQL of retention policies. */
public final class RetentionDao {
  /** A policy, and the id of the catalog, namespace or table that it is set on. */
  public record Found(UUID resource, RetentionPolicy policy, boolean paused) {}

  /**
   * One process's turn at a policy.
   *
   * @param changedSince tables unchanged since then are left out
   */
  record Turn(
      UUID resource,
      CatalogName catalog,
      OffsetDateTime began,
      OffsetDateTime changedSince,
      boolean sweeps) {}

  private static final String LEASE = "now() + interval '5 minutes'";

  private RetentionDao() {}

  /** The policy nearest to the resource: its own, or else the one that it inherits. */
  static Optional<Found> nearest(Handle sql, Resource resource) {
    return sql.createQuery(
            "select * from retention_policy where resource_id = any(:ids) order by array_position(:ids, resource_id) desc limit 1")
        .bindArray("ids", UUID.class, resource.ancestorIds())
        .map(
            (row, context) ->
                new Found(
                    row.getObject("resource_id", UUID.class),
                    new RetentionPolicy(
                        row.getInt("keep_snapshots"),
                        Duration.ofSeconds(row.getLong("keep_seconds"))),
                    row.getBoolean("paused")))
        .findOne();
  }

  static void put(Handle sql, Retention.Target target, RetentionPolicy policy) {
    delete(sql, target);
    sql.createUpdate(
            """
            insert into retention_policy (resource_id, catalog_id, namespace_id, entry_id, keep_snapshots, keep_seconds)
            values (:id, :catalog, (select id from namespace where id = :id), (select id from entry where id = :id), :count, :seconds)
            """)
        .bind("id", target.resource().id())
        .bind("catalog", target.catalog().id())
        .bind("count", policy.keepSnapshots())
        .bind("seconds", policy.keepFor().toSeconds())
        .execute();
  }

  public static void resume(Handle sql, Catalog catalog) {
    sql.execute("update retention_policy set paused = false where catalog_id = ?", catalog.id());
  }

  static void delete(Handle sql, Retention.Target target) {
    sql.execute("delete from retention_policy where resource_id = ?", target.resource().id());
  }

  /**
   * Takes a policy that is due and that no other process is applying. Hourly, the turn takes in all
   * its tables.
   */
  static Optional<Turn> lease(Handle sql) {
    return sql.select(
            """
            update retention_policy p set due_at = %s from catalog c
            where c.id = p.catalog_id and p.resource_id = (
              select resource_id from retention_policy where due_at <= now() order by due_at limit 1 for update skip locked)
            returning p.resource_id, c.project, c.name, now() as began, p.swept_at < now() - interval '1 hour' as sweeps,
                      p.ran_at - interval '1 minute' as changed_since
            """
                .formatted(LEASE))
        .map(
            (row, context) ->
                new Turn(
                    row.getObject("resource_id", UUID.class),
                    new CatalogName(row.getString("project"), row.getString("name")),
                    row.getObject("began", OffsetDateTime.class),
                    row.getObject("changed_since", OffsetDateTime.class),
                    row.getBoolean("sweeps")))
        .findOne();
  }

  static void renew(Handle sql, Turn turn) {
    sql.execute(
        "update retention_policy set due_at = "
            + LEASE
            + " where resource_id = ? and due_at > now()",
        turn.resource());
  }

  /** A policy that was set anew meanwhile is due already, and stays so. */
  static void finish(Handle sql, Turn turn) {
    sql.execute(
        """
        update retention_policy
        set due_at = now() + interval '1 minute', ran_at = ?, swept_at = case when ? then ? else swept_at end
        where resource_id = ? and due_at > now()
        """,
        turn.began(),
        turn.sweeps(),
        turn.began(),
        turn.resource());
  }

  /** The ids of the turn's tables, a batch at a time. */
  static List<UUID> tables(Handle sql, Turn turn, UUID after) {
    return sql.createQuery(
            """
            select e.id from retention_policy p
            join namespace n on n.catalog_id = p.catalog_id and (p.namespace_id is null or p.namespace_id = any(n.lineage))
            join entry e on e.namespace_id = n.id and e.state = 'LIVE' and e.kind = 'TABLE'
            where p.resource_id = :id and p.entry_id is null and e.id > :after and (:sweeps or e.updated_at >= :since)
            union all
            select id from entry where id = :id and id > :after and (:sweeps or updated_at >= :since)
            order by id limit 1000
            """)
        .bind("id", turn.resource())
        .bind("after", after)
        .bind("sweeps", turn.sweeps())
        .bind("since", turn.changedSince())
        .mapTo(UUID.class)
        .list();
  }
}
