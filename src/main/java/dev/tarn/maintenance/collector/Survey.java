package dev.tarn.maintenance.collector;

import static java.util.Objects.requireNonNullElse;

import dev.tarn.access.Caller;
import dev.tarn.db.Database;
import dev.tarn.jobs.Job;
import dev.tarn.jobs.JobDao;
import dev.tarn.jobs.JobQueue;
import dev.tarn.maintenance.MaintainedTable;
import dev.tarn.storage.Location;
import dev.tarn.table.TableManagement;
import dev.tarn.table.policy.OutsideFolderDao;
import java.time.Duration;
import java.util.HashSet;
import java.util.Optional;
import java.util.Set;
import org.apache.iceberg.Snapshot;

/**
 * Reads what Tarn otherwise learns from commits, once for each table that is older than the
 * collector: where it has files outside its folders, and whether it asks for maintenance.
 */
public record Survey(Database database, MaintainedTable.Reader tables) implements JobQueue.Handler {
  public static final String JOB = "survey";

  @Override
  public Optional<Duration> run(Job job, int failures) {
    tables
        .read(Caller.TARN, job.subject())
        .ifPresent(
            table -> {
              Set<Location> outside =
                  table.entry().catalog().settings().vends() ? Set.of() : outsideFolders(table);
              database.transact(
                  sql -> {
                    OutsideFolderDao.note(sql, table.entry(), outside);
                    JobDao.enqueue(sql, TableManagement.job(table.entry()), Duration.ZERO);
                  });
            });
    return Optional.empty();
  }

  private static Set<Location> outsideFolders(MaintainedTable table) {
    Set<Location> folders = new HashSet<>();
    Set<String> read = new HashSet<>();
    for (Snapshot snapshot : table.metadata().snapshots()) {
      Collector.forEachListed(
          table.walk(),
          requireNonNullElse(snapshot.manifestListLocation(), ""),
          manifest -> read.add(manifest.path()),
          file ->
              Location.resolve(file.path())
                  .filter(location -> !location.isInAny(table.entry().claims()))
                  .flatMap(Location::parent)
                  .ifPresent(folders::add));
    }
    return folders;
  }
}
