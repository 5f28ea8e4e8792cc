package dev.tarn.maintenance.check;

import dev.tarn.access.Caller;
import dev.tarn.catalog.Catalog;
import dev.tarn.catalog.Kind;
import dev.tarn.catalog.admin.CatalogDao;
import dev.tarn.db.Database;
import dev.tarn.db.Page;
import dev.tarn.maintenance.check.Finding.State;
import dev.tarn.storage.ConfinedFiles;
import dev.tarn.storage.Location;
import dev.tarn.storage.Storage;
import dev.tarn.table.MetadataFile;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.UUID;
import java.util.concurrent.Executor;
import java.util.function.BinaryOperator;
import java.util.function.Consumer;
import org.apache.iceberg.exceptions.RESTException;

/**
 * Compares a database that has just been restored with storage. The restore has held every table,
 * and this releases those that are sound, so nothing is lost if it is cut short.
 */
public final class RestoreCheck {
  /** Hears what the check finds. */
  public interface Report {
    void checked(Finding finding);

    /** The newest metadata file in the folder of a table or view that the backup does not know. */
    void unknown(String metadataFile);

    void unlisted(String catalog, String problem);
  }

  /**
   * A table or view of the backup, with the time in its metadata file and the number in its name.
   */
  private record Known(UUID id, long updatedMillis, int number) {
    /** A view's time stands still when only its location changes, so the numbers decide a tie. */
    boolean isBefore(MetadataVersion other) {
      return other.updatedMillis() > updatedMillis
          || (other.updatedMillis() == updatedMillis
              && MetadataFile.number(other.location()) > number);
    }
  }

  private final Database database;
  private final Storage storage;
  private final Executor storageCalls;
  private final Report report;
  private final Set<String> knownFolders = new HashSet<>();
  private final Map<String, List<Known>> knownByUuid = new HashMap<>();
  private final Set<UUID> movedAway = new HashSet<>();
  private final Set<UUID> unlistedCatalogs = new HashSet<>();

  public RestoreCheck(Database database, Storage storage, Executor storageCalls, Report report) {
    this.database = database;
    this.storage = storage;
    this.storageCalls = storageCalls;
    this.report = report;
  }

  public void run() {
    Set<UUID> unchanged = new HashSet<>();
    forEachPage(
        page -> {
          for (Inspection found :
              Recovery.inspectAll(storage, storageCalls, Caller.ADMINISTRATOR, page)) {
            remember(found);
            if (found.state() == State.OK) {
              unchanged.add(found.stored().id());
            } else {
              hold(found);
            }
          }
        });
    database.query(CatalogDao::all).stream()
        .filter(catalog -> catalog.settings().federation() == null)
        .forEach(this::findOtherTables);
    forEachPage(
        page -> release(page.stream().filter(stored -> unchanged.contains(stored.id())).toList()));
  }

  private void remember(Inspection found) {
    knownFolders.add(
        MetadataVersion.folderOf(MetadataVersion.normal(found.stored().pointer().location())));
    MetadataVersion current = found.current();
    if (current != null && !current.uuid().isEmpty()) {
      knownByUuid
          .computeIfAbsent(current.uuid(), uuid -> new ArrayList<>())
          .add(
              new Known(
                  found.stored().id(),
                  current.updatedMillis(),
                  MetadataFile.number(current.location())));
    }
  }

  private void hold(Inspection found) {
    database.transact(sql -> PointerDao.hold(sql, found.stored().id(), found.later()));
    // A dropped table whose files are gone has been purged by its engine, which is no news.
    if (found.stored().live()) {
      report.checked(found.finding(false));
    } else if (!found.later().isEmpty()) {
      report.checked(
          found.finding(
              found.state(),
              false,
              found.detail() + " It was dropped at the time of the backup: restore it first."));
    }
  }

  private void release(List<StoredPointer> unchanged) {
    List<StoredPointer> sound = new ArrayList<>();
    for (StoredPointer stored : unchanged) {
      if (movedAway.contains(stored.id())) {
        hold(Inspection.of(storage, Caller.ADMINISTRATOR, stored));
      } else if (unlistedCatalogs.contains(stored.catalog().id())) {
        hold(
            new Inspection(
                stored,
                State.UNREADABLE,
                "Its catalog's locations could not be listed.",
                List.of(),
                null));
      } else {
        sound.add(stored);
      }
    }
    database.transact(sql -> sound.forEach(stored -> PointerDao.release(sql, stored.id())));
    sound.stream()
        .filter(StoredPointer::live)
        .forEach(
            stored ->
                report.checked(
                    new Inspection(stored, State.OK, "", List.of(), null).finding(true)));
  }

  /**
   * Lists the catalog's locations, for tables that were made, or moved to a new folder, since the
   * backup.
   */
  private void findOtherTables(Catalog catalog) {
    try {
      ConfinedFiles files =
          catalog.files(
              storage, Caller.ADMINISTRATOR, Location.outermost(catalog.settings().locations()));
      Map<String, String> newestByFolder = new TreeMap<>();
      files.forEachFile(
          file -> {
            String folder = MetadataVersion.folderOf(file.location());
            if (MetadataVersion.isMetadataFile(file.location()) && !knownFolders.contains(folder)) {
              newestByFolder.merge(
                  folder,
                  file.location(),
                  BinaryOperator.maxBy(Comparator.comparingInt(MetadataFile::number)));
            }
          });
      newestByFolder.values().stream()
          .filter(files::covers)
          .forEach(file -> identify(catalog, files, file));
    } catch (RESTException e) {
      unlistedCatalogs.add(catalog.id());
      report.unlisted(catalog.name().toString(), String.valueOf(e.getMessage()));
    }
  }

  private void identify(Catalog catalog, ConfinedFiles files, String file) {
    int limit = catalog.settings().maxMetadataBytes();
    Optional<MetadataVersion> version =
        MetadataVersion.read(files, file, Kind.TABLE, limit)
            .or(() -> MetadataVersion.read(files, file, Kind.VIEW, limit));
    List<Known> owners = version.map(found -> knownByUuid.get(found.uuid())).orElse(List.of());
    for (Known owner : owners) {
      if (owner.isBefore(version.orElseThrow())) {
        database.transact(sql -> PointerDao.hold(sql, owner.id(), List.of(file)));
        movedAway.add(owner.id());
      }
    }
    if (owners.isEmpty()
        && !database.query(sql -> PointerDao.isClaimed(sql, Location.parse(file)))) {
      report.unknown(file);
    }
  }

  private void forEachPage(Consumer<List<StoredPointer>> visitor) {
    for (String after = ""; after != null; ) {
      Page.Request request = new Page.Request(after, Page.MAX_SIZE);
      Page<StoredPointer> page =
          request.of(
              database.query(sql -> PointerDao.all(sql, request)),
              stored -> stored.id().toString());
      visitor.accept(page.items());
      after = page.resumeAfter();
    }
  }
}
