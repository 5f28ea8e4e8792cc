package dev.tarn.maintenance.collector;

import dev.tarn.access.Access;
import dev.tarn.access.Caller;
import dev.tarn.access.Permission;
import dev.tarn.catalog.Entry;
import dev.tarn.catalog.EntryName;
import dev.tarn.catalog.Kind;
import dev.tarn.catalog.Resolver;
import dev.tarn.change.Action;
import dev.tarn.change.Change;
import dev.tarn.change.Changes;
import dev.tarn.change.EntryStateDao;
import dev.tarn.change.Pointer;
import dev.tarn.concurrent.Threads;
import dev.tarn.db.Activation;
import dev.tarn.db.Database;
import dev.tarn.jobs.Job;
import dev.tarn.jobs.JobDao;
import dev.tarn.jobs.JobQueue;
import dev.tarn.maintenance.collector.PurgeDao.Purge;
import dev.tarn.storage.ConfinedFiles;
import dev.tarn.storage.Storage;
import dev.tarn.table.Borrowing;
import dev.tarn.table.MetadataFiles;
import dev.tarn.table.RestoreGuard;
import dev.tarn.table.TableManagement;
import dev.tarn.table.retired.RetiredDao;
import java.time.Duration;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.TimeUnit;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.exceptions.BadRequestException;
import org.apache.iceberg.exceptions.NotFoundException;
import org.apache.iceberg.exceptions.RESTException;
import org.apache.iceberg.exceptions.ServiceFailureException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Drops tables together with their files. */
public final class Purges {
  private static final Logger LOG = LoggerFactory.getLogger(Purges.class);
  private static final String JOB = "purge";

  /** Long enough for a small table, so that it can be created again in the same place at once. */
  private static final Duration REQUEST_WAIT = Duration.ofSeconds(5);

  /** With the growing pauses between them, about four days. */
  private static final int MAX_FAILURES = 600;

  private final Database database;
  private final Access access;
  private final Resolver resolver;
  private final Storage storage;
  private final JobQueue queue;
  private final Collector collector;

  public Purges(
      Database database,
      Access access,
      Resolver resolver,
      Storage storage,
      JobQueue queue,
      Collector collector) {
    this.database = database;
    this.access = access;
    this.resolver = resolver;
    this.storage = storage;
    this.queue = queue;
    this.collector = collector;
    queue.register(JOB, 4, this::runAsServer);
  }

  public void dropAndPurge(Caller caller, EntryName name) {
    Entry table = resolver.entry(caller, Kind.TABLE, name, Permission.TABLES_DELETE);
    access.require(caller, table.resource(), Permission.TABLES_UPDATE_DATA);
    Borrowing.checkDrop(table);
    RestoreGuard.requireMayDelete("purge", table, database);
    boolean asCaller = table.catalog().settings().actsAsCaller();
    if (!table.catalog().allowed(table.claims()).equals(table.claims())) {
      throw new BadRequestException(
          "Cannot purge %s: its locations, %s, are no longer all in the catalog's. Add them again, or drop it without purge.",
          name, table.claims());
    }
    if (asCaller) {
      // Nobody else can take this purge over, so a caller whom the bucket refuses drops nothing.
      ConfinedFiles files = table.catalog().files(storage, caller, table.claims());
      files.read(table.pointer().location(), 1);
      files.deleteIfOwned(table.claims().get(0).child(UUID.randomUUID().toString()).toString());
    }
    Job job = new Job(JOB, table.catalog().id(), table.id());
    // This request runs the job itself. The queue takes it up only if that fails.
    new Changes(database)
        .applyOr(
            Change.drop(caller, Action.PURGE, table.subject(), table.pointer())
                .then(sql -> JobDao.enqueue(sql, job, REQUEST_WAIT.multipliedBy(2))),
            () -> Kind.TABLE.missing(name));
    if (asCaller) {
      runAsCaller(caller, name, job);
    } else {
      queue
          .runNow(job, this::runAsServer)
          .exceptionally(retriedLater -> null)
          .completeOnTimeout(null, REQUEST_WAIT.toMillis(), TimeUnit.MILLISECONDS)
          .join();
    }
  }

  private void runAsCaller(Caller caller, EntryName name, Job job) {
    try {
      Threads.join(
          queue.runNow(
              job,
              (same, failures) -> {
                try {
                  database
                      .query(sql -> PurgeDao.find(sql, job.subject()))
                      .ifPresent(purge -> deleteFiles(caller, purge));
                } finally {
                  database.transact(sql -> EntryStateDao.finishPurge(sql, job.subject()));
                }
                return Optional.empty();
              }));
    } catch (RESTException e) {
      throw new ServiceFailureException(
          e, "%s is dropped, but some of its files remain. %s", name, e.getMessage());
    }
  }

  private Optional<Duration> runAsServer(Job job, int failures) {
    Purge purge = database.query(sql -> PurgeDao.find(sql, job.subject())).orElse(null);
    if (purge == null) {
      return Optional.empty();
    }
    if (!database.query(Activation::isActive)) {
      return Optional.of(Duration.ofSeconds(10));
    }
    if (purge.catalog().settings().actsAsCaller() || failures >= MAX_FAILURES) {
      LOG.warn("Gave up purging {}; its remaining files stay", purge.claims());
    } else {
      deleteFiles(Caller.TARN, purge);
    }
    database.transact(sql -> EntryStateDao.finishPurge(sql, purge.id()));
    return Optional.empty();
  }

  private void deleteFiles(Caller caller, Purge purge) {
    if (purge.flags().borrowed() || purge.flags().unsound()) {
      return;
    }
    ConfinedFiles files = purge.catalog().files(storage, caller, purge.claims());
    collector.resume(purge.id(), files);
    lastVersion(files, purge.pointer())
        .filter(TableManagement::allowsDeleting)
        .ifPresent(
            table ->
                collector.deleteAll(
                    purge.id(),
                    purge.claims(),
                    files,
                    list ->
                        new EveryVersion(
                                collector,
                                list,
                                files,
                                purge.catalog().settings().maxMetadataBytes())
                            .add(table, database.query(sql -> RetiredDao.files(sql, purge.id())))));
    files.removeEmptyFolders();
  }

  /** Without it nothing is deleted, since it may have said that something else uses the files. */
  private static Optional<TableMetadata> lastVersion(ConfinedFiles files, Pointer pointer) {
    try {
      return Optional.of(MetadataFiles.readVerified(files, pointer).parseTable());
    } catch (NotFoundException | BadRequestException | ServiceFailureException goneOrChanged) {
      return Optional.empty();
    }
  }
}
