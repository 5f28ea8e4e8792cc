package dev.tarn.maintenance.collector;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.collect.Iterables;
import com.google.common.collect.Lists;
import com.google.common.hash.Hashing;
import dev.tarn.change.Pointer;
import dev.tarn.storage.ConfinedFiles;
import dev.tarn.storage.Text;
import dev.tarn.table.MetadataFiles;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.function.Consumer;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.ManifestFiles;
import org.apache.iceberg.PartitionStatisticsFile;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.StatisticsFile;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.exceptions.BadRequestException;
import org.apache.iceberg.exceptions.ForbiddenException;
import org.apache.iceberg.exceptions.NotFoundException;
import org.apache.iceberg.exceptions.ServiceUnavailableException;
import org.apache.iceberg.io.CloseableIterable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Walks the files that a table's metadata reaches, for a purge. Each file comes after all that it
 * names, so a walk that is cut short can start again and still find the rest.
 */
final class ReachableFiles {
  private static final Logger LOG = LoggerFactory.getLogger(ReachableFiles.class);
  private static final int BATCH = 200;

  private final ConfinedFiles files;
  private final int maxMetadataBytes;
  private final Consumer<List<String>> visitor;

  /** Fingerprints, to save memory. A collision only leaves a file behind. */
  private final Set<Long> seen = new HashSet<>();

  ReachableFiles(ConfinedFiles files, int maxMetadataBytes, Consumer<List<String>> visitor) {
    this.files = files;
    this.maxMetadataBytes = maxMetadataBytes;
    this.visitor = visitor;
  }

  void visit(Pointer pointer) {
    Optional<TableMetadata> readable =
        ifReadable(
            pointer.location(), () -> MetadataFiles.readVerified(files, pointer).parseTable());
    // gc.enabled=false says that something else may still use the table's files.
    if (readable.isEmpty() || !readable.get().propertyAsBoolean(TableProperties.GC_ENABLED, true)) {
      return;
    }
    TableMetadata table = readable.get();
    table.snapshots().forEach(snapshot -> visitSnapshot(table, snapshot));
    visitAll(Iterables.transform(table.statisticsFiles(), StatisticsFile::path));
    visitAll(Iterables.transform(table.partitionStatisticsFiles(), PartitionStatisticsFile::path));
    visitAll(olderMetadata(table));
    visitor.accept(List.of(pointer.location()));
  }

  private void visitSnapshot(TableMetadata table, Snapshot snapshot) {
    String list = snapshot.manifestListLocation();
    if (list == null) {
      return;
    }

    for (ManifestFile manifest :
        ifReadable(list, () -> files.manifestsOf(snapshot)).orElse(List.of())) {
      if (isNew(manifest.path())) {
        ifReadable(manifest.path(), () -> contentPaths(table, manifest)).ifPresent(this::visitAll);
        visitor.accept(List.of(manifest.path()));
      }
    }
    visitor.accept(List.of(list));
  }

  private List<String> contentPaths(TableMetadata table, ManifestFile manifest) throws IOException {
    try (CloseableIterable<String> paths =
        ManifestFiles.readPaths(manifest, files.manifests(), table.specsById())) {
      return Lists.newArrayList(paths);
    }
  }

  /** A log holds only the last hundred files, but the oldest of them has a log of its own. */
  private Deque<String> olderMetadata(TableMetadata table) {
    Deque<String> oldestFirst = new ArrayDeque<>();
    Set<String> followed = new HashSet<>();
    List<TableMetadata.MetadataLogEntry> log = table.previousFiles();
    while (!log.isEmpty() && followed.add(log.get(0).file())) {
      Lists.reverse(log).forEach(entry -> oldestFirst.addFirst(entry.file()));
      String oldest = oldestFirst.getFirst();
      log =
          ifReadable(
                  oldest,
                  () ->
                      MetadataFiles.readUnverified(files, oldest, 2 * maxMetadataBytes)
                          .parseTable())
              .map(TableMetadata::previousFiles)
              .orElse(List.of());
    }
    return oldestFirst;
  }

  private void visitAll(Iterable<String> paths) {
    Iterables.partition(Iterables.filter(paths, this::isNew), BATCH).forEach(visitor);
  }

  private boolean isNew(String path) {
    return seen.add(Hashing.farmHashFingerprint64().hashString(path, UTF_8).asLong());
  }

  /** Skips a file that is gone, broken or not the table's; stops for storage that is failing. */
  private static <T> Optional<T> ifReadable(String file, Callable<T> reader) {
    try {
      return Optional.of(reader.call());
    } catch (ServiceUnavailableException | ForbiddenException mayWorkLater) {
      throw mayWorkLater;
    } catch (NotFoundException | BadRequestException goneOrForeign) {
      return Optional.empty();
    } catch (Exception broken) {
      LOG.warn("A purge cannot read {}, and leaves the files that only it names", Text.quote(file));
      return Optional.empty();
    }
  }
}
