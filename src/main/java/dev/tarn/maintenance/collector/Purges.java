package dev.tarn.maintenance.collector;

import com.google.common.base.Stopwatch;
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
import dev.tarn.concurrent.Threads;
import dev.tarn.db.Database;
import dev.tarn.maintenance.collector.PurgeDao.Purge;
import dev.tarn.storage.ConfinedFiles;
import dev.tarn.storage.Storage;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.apache.iceberg.exceptions.BadRequestException;
import org.apache.iceberg.exceptions.RESTException;
import org.apache.iceberg.exceptions.ServiceFailureException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Drops tables together with their files. */
public final class Purges {
  private static final Logger LOG = LoggerFactory.getLogger(Purges.class);

  /** Long enough for a small table, so that it can be created again in the same place at once. */
  private static final Duration REQUEST_WAIT = Duration.ofSeconds(5);

  private static final Duration LEASE_RENEWAL = Duration.ofSeconds(20);

  /** With the growing pauses between them, about four days. */
  private static final int MAX_FAILURES = 100;

  private final Database database;
  private final Access access;
  private final Resolver resolver;
  private final Storage storage;
  private final Executor workers;
  private final Executor deleters;

  public Purges(
      Database database, Access access, Resolver resolver, Storage storage, Threads jobs) {
    this.database = database;
    this.access = access;
    this.resolver = resolver;
    this.storage = storage;
    this.workers = jobs.pool("purge", 4);
    this.deleters = jobs.pool("purge-delete", 8);
  }

  public void dropAndPurge(Caller caller, EntryName name) {
    Entry table = resolver.entry(caller, Kind.TABLE, name, Permission.TABLES_DELETE);
    access.require(caller, table.resource(), Permission.TABLES_UPDATE_DATA);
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
    Purge purge =
        new Changes(database)
            .inTransaction(
                transaction -> {
                  if (!transaction.apply(
                      Change.drop(caller, Action.PURGE, table.subject(), table.pointer()))) {
                    throw Kind.TABLE.missing(name);
                  }
                  return PurgeDao.lease(transaction.sql(), table.id());
                });
    if (asCaller) {
      try {
        deleteFiles(caller, purge);
      } catch (RESTException e) {
        throw new ServiceFailureException(
            e, "%s is dropped, but some of its files remain. %s", name, e.getMessage());
      } finally {
        database.transact(sql -> PurgeDao.finish(sql, purge));
      }
    } else {
      CompletableFuture.runAsync(() -> runAsServer(purge), workers)
          .exceptionally(resumedLater -> null)
          .completeOnTimeout(null, REQUEST_WAIT.toMillis(), TimeUnit.MILLISECONDS)
          .join();
    }
  }

  /** Takes up the purges that failed, or whose process stopped. */
  public void resumeDue() {
    while (!Thread.currentThread().isInterrupted()) {
      Optional<Purge> due =
          database.inTransaction(sql -> PurgeDao.nextDue(sql).map(id -> PurgeDao.lease(sql, id)));
      if (due.isEmpty()) {
        return;
      }
      runAsServer(due.get());
    }
  }

  private void runAsServer(Purge purge) {
    try {
      if (purge.catalog().settings().actsAsCaller() || purge.failures() >= MAX_FAILURES) {
        LOG.warn("Gave up purging {}; its remaining files stay", purge.claims());
      } else {
        deleteFiles(Caller.TARN, purge);
      }
      database.transact(sql -> PurgeDao.finish(sql, purge));
    } catch (RuntimeException e) {
      LOG.warn("Cannot purge {} yet: {}", purge.claims(), e.getMessage());
      Duration pause = Duration.ofSeconds(Math.min(3600, 5L << Math.min(purge.failures(), 10)));
      database.transact(sql -> PurgeDao.retryLater(sql, purge, pause));
    }
  }

  private void deleteFiles(Caller caller, Purge purge) {
    ConfinedFiles files = purge.catalog().files(storage, caller, purge.claims());
    var sinceRenewal = Stopwatch.createUnstarted();
    Consumer<List<String>> delete =
        batch -> {
          if (!sinceRenewal.isRunning() || sinceRenewal.elapsed().compareTo(LEASE_RENEWAL) > 0) {
            if (!database.inTransaction(sql -> PurgeDao.renew(sql, purge))) {
              throw new IllegalStateException("another process has finished it");
            }
            sinceRenewal.reset().start();
          }
          Threads.joinAll(
              batch.stream()
                  .map(
                      file -> CompletableFuture.runAsync(() -> files.deleteIfOwned(file), deleters))
                  .toList());
        };
    new ReachableFiles(files, purge.catalog().settings().maxMetadataBytes(), delete)
        .visit(purge.pointer());
    files.removeEmptyFolders();
  }
}
