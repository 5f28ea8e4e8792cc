package dev.tarn.search;

import dev.tarn.access.Caller;
import dev.tarn.access.Permission;
import dev.tarn.catalog.Entry;
import dev.tarn.catalog.Kind;
import dev.tarn.catalog.Resolver;
import dev.tarn.change.ChangeLog;
import dev.tarn.concurrent.Threads;
import dev.tarn.db.Database;
import dev.tarn.table.MetadataFile;
import dev.tarn.table.MetadataFiles;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Executor;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.view.ViewMetadata;
import org.jdbi.v3.core.Handle;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Follows the change log, in two steps, so that a slow bucket delays no name: first names, which
 * Postgres has, then details, which are in metadata files.
 */
public record Indexer(
    Database database, Resolver resolver, MetadataFiles metadataFiles, Executor storageCalls) {
  private static final Logger LOG = LoggerFactory.getLogger(Indexer.class);

  public void indexNames(ChangeLog log) {
    log.follow(
        "search",
        5000,
        new ChangeLog.Follower() {
          @Override
          public void follow(Handle sql, long after, long through) {
            IndexDao.noteChanges(sql, after, through);
          }

          @Override
          public void startOver(Handle sql) {
            IndexDao.noteAll(sql);
          }
        });
    while (database.isPrimary() && database.query(IndexDao::hasChanges)) {
      database.transact(
          sql -> {
            IndexDao.lock(sql);
            Set<UUID> changed = new HashSet<>(IndexDao.takeChanges(sql));
            List<Subject> live = SearchDao.subjects(sql, changed);
            live.forEach(subject -> changed.remove(subject.id()));
            IndexDao.remove(sql, changed);
            IndexDao.putNames(sql, live);
          });
    }
  }

  public void indexDetails() {
    while (database.isPrimary() && database.query(IndexDao::hasUnread)) {
      Map<UUID, UUID> tickets =
          database.inTransaction(
              sql -> {
                IndexDao.lock(sql);
                return IndexDao.leaseUnread(sql);
              });
      Map<UUID, Details> read = read(tickets.keySet());
      database.transact(
          sql -> {
            IndexDao.lock(sql);
            IndexDao.putDetails(sql, tickets, read);
          });
    }
  }

  /** Leaves out what cannot be read now. */
  private Map<UUID, Details> read(Set<UUID> ids) {
    Map<UUID, Details> read = new ConcurrentHashMap<>();
    database.query(sql -> SearchDao.subjects(sql, ids)).stream()
        .filter(Subject::isNamespace)
        .forEach(namespace -> read.put(namespace.id(), Details.of(namespace.comment())));
    Queue<String> failures = new ConcurrentLinkedQueue<>();
    Threads.joinAll(
        resolver.permitted(Caller.TARN, ids, Permission.TABLES_GET).values().stream()
            .map(
                entry ->
                    CompletableFuture.runAsync(
                        () -> {
                          try {
                            read.put(entry.id(), read(entry));
                          } catch (RuntimeException e) {
                            failures.add(entry.resource().name() + ": " + e.getMessage());
                          }
                        },
                        storageCalls))
            .toList());
    if (!failures.isEmpty()) {
      LOG.warn(
          "Cannot index the columns of {} tables or views, and will try again. One is {}",
          failures.size(),
          failures.peek());
    }
    return read;
  }

  private Details read(Entry entry) {
    if (entry.catalog().settings().actsAsCaller()) {
      return Details.NONE;
    }
    MetadataFile file = metadataFiles.readOnce(entry);
    if (entry.kind() == Kind.VIEW) {
      ViewMetadata view = file.parseView();
      return Details.of(view.schema(), view.properties());
    }
    TableMetadata table = metadataFiles.parse(file);
    return Details.of(table.schema(), table.properties());
  }
}
