package dev.tarn.table.commit;

import static java.util.Objects.requireNonNull;

import dev.tarn.access.Caller;
import dev.tarn.catalog.Entry;
import dev.tarn.db.Database;
import dev.tarn.jobs.JobDao;
import dev.tarn.table.TableManagement;
import dev.tarn.table.retired.RetiredDao;
import dev.tarn.table.retired.Retirement;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotRef;
import org.apache.iceberg.TableMetadata;

/** A commit's dealings with snapshots that leave a table: it makes room, and records what left. */
public record Retirements(Database database, Headroom headroom, Duration deletionDelay) {
  /**
   * Adds to a commit the record of what it retires, and the request for the job that it calls for.
   */
  PreparedCommit recordedIn(PreparedCommit commit, Caller caller, Headroom.Room room) {
    PreparedCommit.TableStates table = requireNonNull(commit.table());
    TableMetadata base = table.base();
    Entry entry = commit.base();
    PreparedCommit recorded = withJobRequest(commit);
    if (base == null) {
      return recorded;
    }
    Map<Long, Instant> byPolicy = new HashMap<>(room.retired());
    if (caller.equals(Caller.TARN)) {
      base.snapshots()
          .forEach(snapshot -> byPolicy.putIfAbsent(snapshot.snapshotId(), Instant.EPOCH));
    }
    Retirement retirement =
        Retirement.between(base, table.next(), table.added(), byPolicy, deletionDelay);
    return retirement.isEmpty()
        ? recorded
        : recorded.then(sql -> RetiredDao.record(sql, entry, retirement));
  }

  static PreparedCommit withJobRequest(PreparedCommit commit) {
    PreparedCommit.TableStates table = requireNonNull(commit.table());
    // The step must not hold on to the commit, whose metadata may be large.
    Entry entry = commit.base();
    return TableManagement.isSwitched(
            table.base() == null ? Map.of() : table.base().properties(), table.next().properties())
        ? commit.then(sql -> JobDao.enqueue(sql, TableManagement.job(entry), Duration.ZERO))
        : commit;
  }

  /**
   * Whether a request that is sent again has landed before, and its snapshots have expired since.
   * The log need not be searched while their branch still leads back to their parent, since they
   * would lie on that way. The parent's mere presence shows nothing: a tag may have kept it.
   */
  boolean hasExpired(Entry table, TableMetadata base, TableUpdate update) {
    List<Snapshot> added = update.addedSnapshots();
    Long parent = added.isEmpty() ? null : added.get(0).parentId();
    Long head = update.firstRefSet().map(base::ref).map(SnapshotRef::snapshotId).orElse(null);
    return !added.isEmpty()
        && Retirement.ancestors(base, head)
            .noneMatch(each -> Objects.equals(each.snapshotId(), parent))
        && added.stream()
            .allMatch(
                snapshot ->
                    base.snapshot(snapshot.snapshotId()) == null
                        && database.query(
                            sql ->
                                RetiredDao.wasCommitted(sql, table.id(), snapshot.snapshotId())));
  }
}
