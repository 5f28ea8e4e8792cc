package dev.tarn.table.commit;

import com.github.benmanes.caffeine.cache.Caffeine;
import com.github.benmanes.caffeine.cache.LoadingCache;
import com.google.common.util.concurrent.Uninterruptibles;
import dev.tarn.access.Caller;
import dev.tarn.access.audit.AuditDao;
import dev.tarn.access.idempotency.IdempotencyDao;
import dev.tarn.catalog.CatalogName;
import dev.tarn.catalog.EntryName;
import dev.tarn.catalog.admin.CatalogDao;
import dev.tarn.catalog.claim.Claims;
import dev.tarn.concurrent.Threads;
import dev.tarn.db.Database;
import dev.tarn.db.NotPrimaryException;
import dev.tarn.db.OverloadedException;
import dev.tarn.table.EntryDao;
import dev.tarn.table.LoadedMetadata;
import dev.tarn.table.MetadataFiles;
import dev.tarn.table.policy.ManifestCheck;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Supplier;
import org.apache.iceberg.exceptions.CommitFailedException;
import org.apache.iceberg.exceptions.CommitStateUnknownException;
import org.apache.iceberg.exceptions.NoSuchWarehouseException;
import org.apache.iceberg.exceptions.RESTException;
import org.jdbi.v3.core.Handle;
import org.jdbi.v3.core.JdbiException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Makes drafts current: writes their files, then swaps all their pointers in one short transaction.
 * Clients delete their files on a 4xx, so every 4xx from here means that nothing was committed.
 */
public final class Committer {
  private static final Logger LOG = LoggerFactory.getLogger(Committer.class);
  private static final int MAX_ATTEMPTS = 50;
  private static final Duration MAX_QUEUE_WAIT = Duration.ofSeconds(30);

  private final Database database;
  private final MetadataFiles metadataFiles;

  /**
   * A pool for each catalog, so that a slow bucket holds up no other. Idle threads end by
   * themselves.
   */
  private final LoadingCache<CatalogName, Executor> storageCalls =
      Caffeine.newBuilder()
          .expireAfterAccess(Duration.ofMinutes(10))
          .build(catalog -> Threads.elasticPool("commit-storage", 64));

  /** Commits to one name queue here, so that they do not waste each other's writes. */
  private final LoadingCache<EntryName, Lock> queues =
      Caffeine.newBuilder().weakValues().build(name -> new ReentrantLock(true));

  public Committer(Database database, MetadataFiles metadataFiles) {
    this.database = database;
    this.metadataFiles = metadataFiles;
  }

  ManifestCheck newManifestCheck(EntryName name) {
    return new ManifestCheck(task -> storageCalls.get(name.namespace().catalog()).execute(task));
  }

  LoadedMetadata publish(Caller caller, EntryName name, Supplier<PreparedCommit> drafter) {
    return publishAll(caller, List.of(name), () -> List.of(drafter.get())).get(0);
  }

  /** Publishes what the drafter makes of the current state, again if another process gets ahead. */
  List<LoadedMetadata> publishAll(
      Caller caller, List<EntryName> names, Supplier<List<PreparedCommit>> drafter) {
    List<Lock> held = new ArrayList<>();
    try {
      names.stream()
          .sorted(
              Comparator.comparing((EntryName name) -> name.namespace().joined())
                  .thenComparing(EntryName::name))
          .forEach(name -> held.add(enqueue(name)));
      for (int attempt = 1; attempt <= MAX_ATTEMPTS; attempt++) {
        List<PreparedCommit> drafts = drafter.get();
        boolean nothingToRecord =
            caller.retryKey() == null && drafts.stream().noneMatch(PreparedCommit::isChange);
        if (nothingToRecord
            || tryPublish(caller, drafts, attempt == 1 && QuickSwapDao.fits(drafts))) {
          return drafts.stream().map(PreparedCommit::result).toList();
        }
        Uninterruptibles.sleepUninterruptibly(
            Duration.ofMillis(ThreadLocalRandom.current().nextInt(attempt)));
      }
      throw new CommitFailedException(
          "Cannot commit to %s: other writers kept getting ahead. Try again.", names);
    } finally {
      held.forEach(Lock::unlock);
    }
  }

  private Lock enqueue(EntryName name) {
    Lock queue = queues.get(name);
    if (!Uninterruptibles.tryLockUninterruptibly(queue, MAX_QUEUE_WAIT)) {
      throw new OverloadedException("Too many commits to " + name + " are waiting.");
    }
    return queue;
  }

  private boolean tryPublish(Caller caller, List<PreparedCommit> drafts, boolean quick) {
    boolean swapped;
    try {
      writeAndInspect(drafts);
      swapped = swap(caller, drafts, quick);
    } catch (RESTException
        | NoSuchWarehouseException
        | NotPrimaryException
        | OverloadedException refused) {
      drafts.forEach(draft -> tidy(draft, draft.discard()));
      throw refused;
    }
    for (PreparedCommit draft : drafts) {
      if (swapped) {
        metadataFiles.replace(draft.base().committed(), draft.file());
      }
      tidy(draft, swapped ? draft.cleanUp() : draft.discard());
    }
    return swapped;
  }

  private void writeAndInspect(List<PreparedCommit> drafts) {
    List<Runnable> inspections =
        drafts.stream().map(PreparedCommit::inspection).filter(Objects::nonNull).toList();
    if (drafts.size() == 1 && inspections.isEmpty()) {
      drafts.get(0).write().run();
      return;
    }
    List<CompletableFuture<Void>> tasks = new ArrayList<>();
    drafts.forEach(
        draft ->
            tasks.add(
                CompletableFuture.runAsync(
                    draft.write(), storageCalls.get(draft.base().catalog().name()))));
    // On this thread: an inspection waits for reads of its own in the same pool.
    tasks.add(CompletableFuture.runAsync(() -> inspections.forEach(Runnable::run), Runnable::run));
    Threads.joinAll(tasks);
  }

  /** Returns false if the race was lost. */
  private boolean swap(Caller caller, List<PreparedCommit> drafts, boolean quick) {
    try {
      return quick
          ? database.inOneStatement(
              (sql, region) -> QuickSwapDao.swap(sql, region, caller, drafts.get(0)))
          : database.inTransaction(sql -> swapStepByStep(sql, caller, drafts));
    } catch (JdbiException e) {
      if (Database.isConflict(e) || Database.isReadOnly(e)) {
        return false;
      }
      if (wasApplied(drafts)) {
        return true;
      }
      // The transaction may yet be applied, so its files stay.
      throw new CommitStateUnknownException(e);
    }
  }

  private static boolean swapStepByStep(Handle sql, Caller caller, List<PreparedCommit> drafts) {
    List<PreparedCommit> inLockOrder =
        drafts.stream().sorted(Comparator.comparing(draft -> draft.base().id())).toList();
    if (drafts.stream().anyMatch(draft -> !draft.claims().added().isEmpty())) {
      CatalogDao.lock(sql, drafts.get(0).base().catalog());
    }
    for (PreparedCommit draft : inLockOrder) {
      boolean current =
          draft.isChange()
              ? EntryDao.swap(sql, caller, draft.base(), draft.file().pointer(), draft.summary())
              : EntryDao.hold(sql, draft.base());
      if (!current) {
        sql.rollback();
        return false;
      }
      Claims.take(sql, caller, draft.claims());
      if (draft.isChange()) {
        AuditDao.record(
            sql,
            caller,
            draft.base().kind().action(draft.verb()),
            draft.base().resource(),
            draft.file().pointer().location());
      }
    }
    IdempotencyDao.claim(sql, caller, drafts.get(0).base().id().toString());
    return true;
  }

  private boolean wasApplied(List<PreparedCommit> drafts) {
    try {
      return database.query(
          sql ->
              drafts.stream()
                  .filter(PreparedCommit::isChange)
                  .anyMatch(
                      draft -> EntryDao.wasSwapped(sql, draft.base(), draft.file().pointer())));
    } catch (JdbiException stillUnknown) {
      return false;
    }
  }

  /** A file left behind only takes room, so a failure here must not change the answer. */
  private static void tidy(PreparedCommit draft, Runnable action) {
    try {
      action.run();
    } catch (RuntimeException e) {
      LOG.warn(
          "Cannot delete an unused metadata file of {}: {}", draft.base().name(), e.getMessage());
    }
  }
}
