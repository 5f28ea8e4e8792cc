package dev.tarn.history;

import static dev.tarn.access.Permission.TABLES_CREATE;
import static dev.tarn.access.Permission.TABLES_LIST;
import static dev.tarn.access.Permission.TABLES_UPDATE_DATA;

import dev.tarn.access.Access;
import dev.tarn.access.Caller;
import dev.tarn.access.iam.PolicyDao;
import dev.tarn.catalog.AvailableName;
import dev.tarn.catalog.Catalog;
import dev.tarn.catalog.CatalogName;
import dev.tarn.catalog.Entry;
import dev.tarn.catalog.EntryName;
import dev.tarn.catalog.Kind;
import dev.tarn.catalog.NamespaceName;
import dev.tarn.catalog.Resolver;
import dev.tarn.catalog.claim.Claims;
import dev.tarn.change.Action;
import dev.tarn.change.Change;
import dev.tarn.change.Changes;
import dev.tarn.change.Changes.Outcome;
import dev.tarn.db.Database;
import dev.tarn.db.Page;
import dev.tarn.storage.ConfinedFiles;
import dev.tarn.storage.Storage;
import dev.tarn.table.MetadataFile;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import org.apache.iceberg.exceptions.AlreadyExistsException;
import org.apache.iceberg.exceptions.NotFoundException;

/** Undoes drops. */
public record Undrop(Database database, Access access, Resolver resolver, Storage storage) {
  public static final Duration WINDOW = Duration.ofDays(7);

  /** The dropped entries that the caller could have listed. A page may hold fewer than its size. */
  public Page<Dropped> list(Caller caller, CatalogName name, Page.Request request) {
    Catalog catalog = resolver.visibleCatalog(caller, name);
    Page<Dropped> page =
        request.of(
            database.query(
                sql -> DroppedDao.list(sql, catalog, request.afterId(), request.limit())),
            dropped -> dropped.id().toString());
    return new Page<>(
        page.items().stream()
            .filter(dropped -> access.allows(caller, dropped.home(), TABLES_LIST))
            .toList(),
        page.resumeAfter());
  }

  /** The ids of those of the listed entries that are known to have lost their files. */
  public Set<UUID> withoutFiles(Caller caller, CatalogName name, List<Dropped> listed) {
    Catalog catalog = resolver.visibleCatalog(caller, name);
    return DroppedFiles.gone(listed, dropped -> catalog.files(storage, caller, dropped.claims()));
  }

  /** A dropped entry whose data the caller may write. */
  public Dropped find(Caller caller, Catalog catalog, UUID id) {
    Dropped dropped =
        database
            .query(sql -> DroppedDao.find(sql, catalog, id))
            .filter(found -> access.allows(caller, found.home(), TABLES_LIST))
            .orElseThrow(() -> gone(id));
    access.require(caller, dropped.home(), TABLES_UPDATE_DATA);
    return dropped;
  }

  /** Restores an entry, under its old namespace and name where the new ones are empty. */
  public Entry restore(
      Caller caller, CatalogName catalogName, UUID id, List<String> levels, String newName) {
    Catalog catalog = resolver.visibleCatalog(caller, catalogName);
    Dropped dropped = find(caller, catalog, id);
    EntryName name =
        new EntryName(
            new NamespaceName(catalogName, levels.isEmpty() ? dropped.levels() : levels),
            newName.isEmpty() ? dropped.name() : newName);
    AvailableName slot = resolver.slot(caller, name, TABLES_CREATE);
    if (slot.occupant() != null) {
      throw taken(name);
    }
    Entry entry =
        new Entry(
            id,
            dropped.kind(),
            slot.namespace(),
            name,
            dropped.version(),
            dropped.claims(),
            dropped.pointer(),
            dropped.flags());
    ConfinedFiles files = catalog.files(storage, caller, dropped.claims());
    // Spark's DROP TABLE PURGE looks like a plain drop, and deletes the files itself.
    MetadataFile file = LiveFiles.requireMetadata("restore " + name, files, dropped.pointer());
    if (dropped.kind() == Kind.TABLE) {
      LiveFiles.require("restore " + name, files, LiveFiles.heads(file.parseTable()));
    }
    Outcome outcome = new Changes(database).apply(restoring(caller, entry));
    if (outcome != Outcome.APPLIED) {
      throw outcome == Outcome.STALE ? gone(id) : taken(name);
    }
    return entry;
  }

  /** Brings a dropped entry back, under the name that it has here. */
  static Change restoring(Caller caller, Entry entry) {
    return Change.swap(
            caller, Action.RESTORE, entry.subject(), entry.version(), null, entry.pointer())
        .first(sql -> Claims.checkStillFree(sql, entry))
        // Its grants ended with the drop: nobody could have seen or revoked them since.
        .then(sql -> PolicyDao.delete(sql, entry.resource()));
  }

  public static NotFoundException gone(UUID id) {
    return new NotFoundException(
        "No dropped table or view has the id %s. One that was purged, was dropped over seven days ago, or whose location"
            + " was taken again cannot be restored.",
        id);
  }

  private static AlreadyExistsException taken(EntryName name) {
    return new AlreadyExistsException(
        "Cannot restore %s: the name is taken. Restore it under another.", name);
  }
}
