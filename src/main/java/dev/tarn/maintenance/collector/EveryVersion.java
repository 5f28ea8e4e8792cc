package dev.tarn.maintenance.collector;

import com.google.common.primitives.Ints;
import dev.tarn.http.Invalid;
import dev.tarn.storage.ConfinedFiles;
import dev.tarn.storage.Location;
import dev.tarn.table.ManifestWalk;
import dev.tarn.table.MetadataFile;
import dev.tarn.table.MetadataFiles;
import dev.tarn.table.retired.RetiredFile;
import dev.tarn.table.retired.Retirement;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.exceptions.BadRequestException;

/**
 * Lists every file that a table ever named, in any version of its metadata that can still be found.
 */
final class EveryVersion {
  private final Collector collector;
  private final DeletionList list;
  private final ManifestWalk walk;
  private final int maxMetadataBytes;
  private final Set<String> seen = ConcurrentHashMap.newKeySet();
  private final Deque<String> unreadVersions = new ArrayDeque<>();

  EveryVersion(Collector collector, DeletionList list, ConfinedFiles files, int maxMetadataBytes) {
    this.collector = collector;
    this.list = list;
    this.walk = new ManifestWalk(files, ManifestWalk.Budget.JOBS);
    this.maxMetadataBytes = maxMetadataBytes;
  }

  void add(TableMetadata last, List<RetiredFile> retired) {
    collector.inParallel(retired, file -> addFile(file.path(), file.isSnapshot()));
    addVersion(last);
    // A metadata log holds only the last hundred files, and the chain of logs may have a gap.
    walk.files().forEachSibling(last.metadataFileLocation(), file -> queue(file.location()));
    while (!unreadVersions.isEmpty()) {
      List<String> some =
          Stream.generate(unreadVersions::poll).limit(Math.min(8, unreadVersions.size())).toList();
      List<TableMetadata> versions = Collections.synchronizedList(new ArrayList<>());
      collector.inParallel(some, location -> read(location, last.uuid()).ifPresent(versions::add));
      versions.forEach(this::addVersion);
    }
  }

  private void addVersion(TableMetadata version) {
    list.add(version.metadataFileLocation(), 0);
    version.previousFiles().forEach(entry -> queue(entry.file()));
    Retirement.statistics(version).keySet().forEach(path -> addFile(path, false));
    collector.inParallel(
        version.snapshots().stream()
            .map(Snapshot::manifestListLocation)
            .filter(path -> path != null && !seen.contains(path))
            .toList(),
        path -> addFile(path, true));
  }

  private void addFile(String path, boolean isManifestList) {
    if (!seen.add(path)) {
      return;
    }
    if (isManifestList) {
      Collector.addSnapshot(list, walk, path, manifest -> seen.add(manifest.path()), file -> true);
    } else {
      list.add(path, 0);
    }
  }

  private void queue(String path) {
    Location.tryParse(path)
        .map(Location::toString)
        .filter(
            file -> MetadataFile.isNamedAsOne(file) && walk.files().covers(file) && seen.add(file))
        .ifPresent(unreadVersions::add);
  }

  /** Empty for a file that is gone or broken, or that an earlier table at this location left. */
  private Optional<TableMetadata> read(String location, String uuid) {
    try {
      return Optional.of(
              MetadataFiles.readUnverified(
                  walk.files(), location, Ints.saturatedCast(2L * maxMetadataBytes)))
          .map(file -> Invalid.refuse("read " + location, file::parseTable))
          .filter(version -> uuid.equals(version.uuid()));
    } catch (BadRequestException goneOrBroken) {
      return Optional.empty();
    }
  }
}
