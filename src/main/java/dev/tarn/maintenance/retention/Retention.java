package dev.tarn.maintenance.retention;

import dev.tarn.access.Access;
import dev.tarn.access.Caller;
import dev.tarn.access.Permission;
import dev.tarn.access.Resource;
import dev.tarn.access.audit.AuditDao;
import dev.tarn.catalog.Catalog;
import dev.tarn.catalog.Entry;
import dev.tarn.catalog.Namespace;
import dev.tarn.catalog.Resolver;
import dev.tarn.db.Database;
import dev.tarn.db.Page;
import dev.tarn.maintenance.retention.RetentionDao.Found;
import dev.tarn.maintenance.retention.RetentionDao.Turn;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Predicate;
import org.apache.iceberg.exceptions.BadRequestException;
import org.apache.iceberg.exceptions.CommitFailedException;
import org.jdbi.v3.core.JdbiException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Retention policies, and applying them. Without a policy, nothing expires. */
public record Retention(Database database, Access access, Resolver resolver, Expiry expiry) {
  private static final Logger LOG = LoggerFactory.getLogger(Retention.class);

  /**
   * Past this share of the size limit, a commit applies the policy itself: writers can outrun the
   * job.
   */
  private static final double URGENT = 0.75;

  /** A catalog, or a namespace or table in it. */
  public record Target(Catalog catalog, Resource resource) {
    public static Target of(Catalog catalog) {
      return new Target(catalog, catalog.resource());
    }

    public static Target of(Namespace namespace) {
      return new Target(namespace.catalog(), namespace.resource());
    }

    public static Target of(Entry table) {
      return new Target(table.catalog(), table.resource());
    }
  }

  public Optional<Found> get(Caller caller, Target target) {
    access.require(caller, target.resource(), Permission.toGetPolicyOf(target.resource()));
    return database.query(sql -> RetentionDao.nearest(sql, target.resource()));
  }

  public void set(Caller caller, Target target, RetentionPolicy policy) {
    access.require(caller, target.resource(), Permission.toSetPolicyOf(target.resource()));
    if (target.catalog().settings().actsAsCaller()) {
      throw new BadRequestException(
          "Cannot set retention in %s: in end-user mode the server has no identity to delete files with. Switch it to vended credentials.",
          target.catalog().name());
    }
    try {
      database.transact(
          sql -> {
            RetentionDao.put(sql, target, policy);
            AuditDao.record(
                sql,
                caller,
                "retention.set",
                target.resource(),
                "keep %d, and for %s".formatted(policy.keepSnapshots(), policy.keepFor()));
          });
    } catch (JdbiException e) {
      throw Database.isConflict(e)
          ? new CommitFailedException("Cannot set retention: it was changed meanwhile. Try again.")
          : e;
    }
  }

  public void clear(Caller caller, Target target) {
    access.require(caller, target.resource(), Permission.toSetPolicyOf(target.resource()));
    database.transact(
        sql -> {
          RetentionDao.delete(sql, target);
          AuditDao.record(sql, caller, "retention.clear", target.resource(), "");
        });
  }

  public void afterCommit(Entry table) {
    if (table.pointer().bytes() > URGENT * table.catalog().settings().maxMetadataBytes()) {
      apply(table, found -> true);
    }
  }

  /** Applies each policy that is due and that no other process has taken. */
  public void applyDue() {
    for (Optional<Turn> turn = database.inTransaction(RetentionDao::lease);
        turn.isPresent();
        turn = database.inTransaction(RetentionDao::lease)) {
      take(turn.get());
    }
  }

  private void take(Turn turn) {
    Instant renewed = Instant.now();
    List<UUID> batch = List.of(Page.Request.FIRST.afterId());
    do {
      UUID after = batch.get(batch.size() - 1);
      batch = database.query(sql -> RetentionDao.tables(sql, turn, after));
      for (UUID id : batch) {
        resolver
            .tableById(Caller.TARN, turn.catalog(), id, Permission.TABLES_GET)
            .ifPresent(table -> apply(table, found -> found.resource().equals(turn.resource())));
        if (renewed.plusSeconds(60).isBefore(Instant.now())) {
          database.transact(sql -> RetentionDao.renew(sql, turn));
          renewed = Instant.now();
        }
      }
    } while (!batch.isEmpty());
    database.transact(sql -> RetentionDao.finish(sql, turn));
  }

  /** One table's trouble must neither fail the commit before it nor stop the other tables. */
  private void apply(Entry table, Predicate<Found> isThisTurns) {
    try {
      if (!table.catalog().settings().actsAsCaller()) {
        database
            .query(sql -> RetentionDao.nearest(sql, table.resource()))
            .filter(found -> !found.paused() && isThisTurns.test(found))
            .ifPresent(found -> expiry.expire(table, found.policy()));
      }
    } catch (RuntimeException e) {
      LOG.warn("Cannot expire the snapshots of {}: {}", table.resource().name(), e.getMessage());
    }
  }
}
