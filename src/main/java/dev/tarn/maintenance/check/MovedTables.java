package dev.tarn.maintenance.check;

import com.github.benmanes.caffeine.cache.Caffeine;
import com.google.common.collect.ArrayListMultimap;
import com.google.common.collect.ListMultimap;
import dev.tarn.access.Caller;
import dev.tarn.catalog.Catalog;
import dev.tarn.catalog.Kind;
import dev.tarn.concurrent.SharedLoads;
import dev.tarn.db.Database;
import dev.tarn.storage.ConfinedFiles;
import dev.tarn.storage.Location;
import dev.tarn.storage.Storage;
import dev.tarn.table.MetadataFile;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.UUID;
import java.util.concurrent.Executor;
import java.util.function.BinaryOperator;

/**
 * Finds the tables and views that have moved to a folder which the database does not know. Nothing
 * in the old folder tells of such a move, so it lists all of a catalog's locations.
 */
public final class MovedTables {
  /**
   * What one search found.
   *
   * @param moved those that it has held for a file that nobody had judged yet
   * @param unknown the newest metadata file in each folder that no table or view accounts for
   */
  record Found(List<Finding> moved, List<String> unknown) {}

  /** Which tables a search may hold. */
  enum Among {
    /** A sound table's later file may be that of a commit in progress. */
    HELD,
    ALL
  }

  private record Search(UUID catalog, Among among) {}

  private final Database database;
  private final Storage storage;
  private final Executor storageCalls;
  private final SharedLoads<Search, Found> recent =
      new SharedLoads<>(
          Caffeine.newBuilder()
              .expireAfterWrite(Duration.ofMinutes(10))
              .<Search, Found>buildAsync());

  public MovedTables(Database database, Storage storage, Executor storageCalls) {
    this.database = database;
    this.storage = storage;
    this.storageCalls = storageCalls;
  }

  /**
   * One listing serves all the requests of a command, and the next run of a command that timed out
   * waiting for it.
   */
  Found searchUnlessRecent(Caller caller, Catalog catalog, Among among) {
    return recent.get(new Search(catalog.id(), among), key -> search(caller, catalog, among));
  }

  /** Records each later file that it finds, so that an {@link Inspection} looks in its folder. */
  Found search(Caller caller, Catalog catalog, Among among) {
    ConfinedFiles files =
        catalog.files(storage, caller, Location.outermost(catalog.settings().locations()));
    Set<String> unknown = newestInOtherFolders(catalog, files);
    ListMultimap<String, MetadataVersion> byUuid = ArrayListMultimap.create();
    int limit = catalog.settings().maxMetadataBytes();
    for (String file : unknown) {
      MetadataVersion.read(files, file, Kind.TABLE, limit)
          .or(() -> MetadataVersion.read(files, file, Kind.VIEW, limit))
          .filter(version -> !version.uuid().isEmpty())
          .ifPresent(version -> byUuid.put(version.uuid(), version));
    }

    List<Finding> moved = new ArrayList<>();
    if (!byUuid.isEmpty()) {
      PointerDao.forEachPage(
          database,
          catalog,
          page -> {
            for (Inspection found : Recovery.inspectAll(storage, storageCalls, caller, page)) {
              MetadataVersion current = found.current();
              if (current != null) {
                List<MetadataVersion> elsewhere = byUuid.get(current.uuid());
                elsewhere.forEach(version -> unknown.remove(version.location()));
                if (among == Among.ALL || !found.stored().sound()) {
                  holdIfBehind(found, current, elsewhere).ifPresent(moved::add);
                }
              }
            }
          });
    }
    unknown.removeIf(
        file -> database.query(sql -> PointerDao.isClaimed(sql, Location.parse(file))));
    return new Found(moved, List.copyOf(unknown));
  }

  private Set<String> newestInOtherFolders(Catalog catalog, ConfinedFiles files) {
    Set<String> known = new HashSet<>();
    PointerDao.forEachPage(
        database,
        catalog,
        page ->
            page.forEach(
                stored ->
                    known.add(
                        MetadataVersion.folderOf(
                            MetadataVersion.normal(stored.pointer().location())))));
    Map<String, String> newestByFolder = new HashMap<>();
    files.forEachFile(
        file -> {
          String location = file.location();
          String folder = MetadataVersion.folderOf(location);
          if (MetadataFile.isNamedAsOne(location)
              && !known.contains(folder)
              && files.covers(location)) {
            newestByFolder.merge(
                folder,
                location,
                BinaryOperator.maxBy(Comparator.comparingInt(MetadataFile::number)));
          }
        });
    return new TreeSet<>(newestByFolder.values());
  }

  private Optional<Finding> holdIfBehind(
      Inspection found, MetadataVersion current, List<MetadataVersion> elsewhere) {
    StoredPointer stored = found.stored();
    List<String> later =
        elsewhere.stream()
            .filter(version -> version.isAfter(current))
            .map(MetadataVersion::location)
            .filter(file -> !stored.reported().contains(file))
            .toList();
    if (later.isEmpty()) {
      return Optional.empty();
    }
    database.transact(sql -> PointerDao.hold(sql, stored.id(), later));
    return Optional.of(
            found.finding(Finding.State.MOVED_ON, false, "A later file is " + later.get(0) + "."))
        .filter(finding -> stored.live());
  }
}
