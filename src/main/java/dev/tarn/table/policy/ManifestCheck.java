package dev.tarn.table.policy;

import static java.util.stream.Collectors.toSet;

import com.google.common.collect.Streams;
import com.google.common.util.concurrent.Uninterruptibles;
import dev.tarn.catalog.Entry;
import dev.tarn.concurrent.Threads;
import dev.tarn.db.OverloadedException;
import dev.tarn.storage.ConfinedFiles;
import dev.tarn.storage.Text;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.Semaphore;
import java.util.function.Predicate;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.ManifestContent;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.ManifestFiles;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.exceptions.BadRequestException;
import org.apache.iceberg.exceptions.NotFoundException;
import org.apache.iceberg.exceptions.RESTException;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.io.FileIO;

/**
 * Reads the manifests of one request's snapshots, because a writer can override a table's file
 * format for a single write. Data files are never opened.
 */
public final class ManifestCheck {
  private static final long MAX_TOTAL_BYTES = 1L << 30;
  private static final List<String> COLUMNS = List.of("file_path", "file_format");

  /** A manifest is read into memory whole, so large ones take turns. */
  private static final int MEGABYTES_AT_ONCE =
      (int) ((Runtime.getRuntime().maxMemory() / 16) >> 20);

  private static final Semaphore MEMORY = new Semaphore(MEGABYTES_AT_ONCE);

  private record Subject(Entry table, TableMetadata metadata, ConfinedFiles files) {}

  private record Passed(UUID table, String file) {}

  private final Executor executor;

  /** A request that loses a race is drafted again, but its files are read once. */
  private final Set<Passed> passed = new HashSet<>();

  private long totalBytes;

  public ManifestCheck(Executor executor) {
    this.executor = executor;
  }

  /** Checks what the snapshots that a commit adds bring into the table. */
  public void checkAdded(
      Entry table, TableMetadata metadata, ConfinedFiles files, List<Snapshot> added) {
    Set<Long> ids = added.stream().map(Snapshot::snapshotId).collect(toSet());
    long firstSequence =
        added.stream().mapToLong(Snapshot::sequenceNumber).min().orElse(Long.MAX_VALUE);
    for (Snapshot snapshot : added) {
      // A transaction may add a snapshot and expire it at once; later ones carry its manifests.
      if (metadata.snapshot(snapshot.snapshotId()) != null) {
        check(
            new Subject(table, metadata, files),
            snapshot,
            manifest ->
                manifest.hasAddedFiles()
                    && (ids.contains(manifest.snapshotId())
                        || manifest.sequenceNumber() >= firstSequence));
      }
    }
  }

  /** Checks every file of the current snapshot. */
  public void checkCurrent(Entry table, TableMetadata metadata, ConfinedFiles files) {
    if (metadata.currentSnapshot() != null) {
      check(
          new Subject(table, metadata, files),
          metadata.currentSnapshot(),
          manifest -> manifest.hasAddedFiles() || manifest.hasExistingFiles());
    }
  }

  private void check(Subject subject, Snapshot snapshot, Predicate<ManifestFile> wanted) {
    String list = snapshot.manifestListLocation();
    if (list == null) {
      throw refusal(
          subject,
          "snapshot " + snapshot.snapshotId() + " has no manifest list. Use a version 2 writer");
    }
    if (!passed.add(new Passed(subject.table().id(), list))) {
      return;
    }
    List<ManifestFile> manifests =
        read(subject, list, () -> subject.files().manifestsOf(snapshot)).stream()
            .filter(wanted)
            .filter(manifest -> passed.add(new Passed(subject.table().id(), manifest.path())))
            .toList();
    for (ManifestFile manifest : manifests) {
      totalBytes += Math.max(1024, Math.min(manifest.length(), MAX_TOTAL_BYTES));
      if (totalBytes > MAX_TOTAL_BYTES) {
        throw refusal(
            subject, "its new manifests take over 1 GiB. Add the files in several commits");
      }
    }
    // Most commits add one manifest, which is not worth a change of thread.
    Executor readers = manifests.size() == 1 ? Runnable::run : executor;
    Threads.joinAll(
        manifests.stream()
            .map(
                manifest ->
                    CompletableFuture.runAsync(() -> checkInTurn(subject, manifest), readers))
            .toList());
  }

  private static void checkInTurn(Subject subject, ManifestFile manifest) {
    int megabytes = (int) Math.max(0, Math.min(manifest.length() >> 20, MEGABYTES_AT_ONCE));
    if (!Uninterruptibles.tryAcquireUninterruptibly(MEMORY, megabytes, Duration.ofSeconds(30))) {
      throw new OverloadedException("The server is busy reading other large manifests.");
    }
    try {
      checkFiles(subject, manifest);
    } finally {
      MEMORY.release(megabytes);
    }
  }

  private static void checkFiles(Subject subject, ManifestFile manifest) {
    Optional<String> fault =
        read(
            subject,
            manifest.path(),
            () -> {
              try (CloseableIterable<? extends ContentFile<?>> files = open(subject, manifest)) {
                return Streams.stream(files)
                    .flatMap(file -> fault(subject, file).stream())
                    .findFirst();
              }
            });
    if (fault.isPresent()) {
      throw refusal(subject, fault.get());
    }
  }

  private static CloseableIterable<? extends ContentFile<?>> open(
      Subject subject, ManifestFile manifest) {
    FileIO io = subject.files().manifests();
    Map<Integer, PartitionSpec> specs = subject.metadata().specsById();
    return manifest.content() == ManifestContent.DATA
        ? ManifestFiles.read(manifest, io, specs).select(COLUMNS)
        : ManifestFiles.readDeleteManifest(manifest, io, specs).select(COLUMNS);
  }

  private static Optional<String> fault(Subject subject, ContentFile<?> file) {
    if (file.format() != FileFormat.PARQUET) {
      return Optional.of(
          "%s is an %s file, and Tarn admits Parquet only. Write with write-format=parquet, or leave that option out"
              .formatted(Text.quote(file.location()), file.format()));
    }
    if (subject.table().catalog().settings().vends() && !subject.files().covers(file.location())) {
      return Optional.of(
          Text.quote(file.location())
              + " lies outside the table's locations, so its tokens could not read it. Move the file"
              + " into the table's location, or set write.data.path to its folder");
    }
    return Optional.empty();
  }

  private static <T> T read(Subject subject, String file, Callable<T> reader) {
    try {
      return reader.call();
    } catch (RESTException storageOrConfinement) {
      throw storageOrConfinement;
    } catch (NotFoundException missing) {
      throw refusal(
          subject, Text.quote(file) + " does not exist. Write manifests before you commit them");
    } catch (Exception malformed) {
      throw refusal(
          subject,
          Text.quote(file)
              + " is not a manifest or manifest list of this table, or inflates to an absurd size. Write it again");
    }
  }

  private static BadRequestException refusal(Subject subject, String reason) {
    return new BadRequestException(
        "Cannot admit a snapshot of %s: %s.", subject.table().name(), reason);
  }
}
