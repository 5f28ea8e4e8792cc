package dev.tarn.profile;

import com.google.common.collect.Lists;
import dev.tarn.access.Caller;
import dev.tarn.access.Permission;
import dev.tarn.catalog.EntryName;
import dev.tarn.catalog.Kind;
import dev.tarn.concurrent.Threads;
import dev.tarn.storage.ConfinedFiles;
import dev.tarn.storage.Storage;
import dev.tarn.table.Entries;
import dev.tarn.table.LoadedMetadata;
import dev.tarn.table.ManifestWalk;
import dev.tarn.table.MetadataFiles;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.ManifestContent;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.ManifestFiles;
import org.apache.iceberg.ManifestReader;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.exceptions.NotFoundException;
import org.apache.iceberg.exceptions.RESTException;
import org.apache.iceberg.exceptions.ServiceFailureException;

/**
 * Profiles tables from their manifests, without opening a data file. Column bounds are values from
 * the data, so a profile needs the permission to read data.
 */
public record Profiles(
    Entries entries, MetadataFiles metadataFiles, Storage storage, Executor storageCalls) {
  private static final int MAX_MANIFESTS = 2000;
  private static final long MAX_BYTES = 128 << 20;

  /** A profile queues only this many reads at a time, so that a large one holds up no small one. */
  private static final int MANIFESTS_AT_ONCE = 8;

  public Profile of(Caller caller, EntryName name) {
    LoadedMetadata loaded = entries.load(caller, Kind.TABLE, name, Permission.TABLES_GET_DATA);
    TableMetadata table = metadataFiles.parse(loaded.file());
    Tally tally = new Tally(table);
    if (table.currentSnapshot() != null) {
      try {
        read(
            table, loaded.entry().catalog().files(storage, caller, loaded.entry().claims()), tally);
      } catch (RESTException | NotFoundException plain) {
        throw plain;
      } catch (RuntimeException malformed) {
        throw new ServiceFailureException(
            malformed,
            "Cannot profile %s: one of its manifests is damaged. Restore it, or roll the table back.",
            name);
      }
    }
    return tally.profile();
  }

  private void read(TableMetadata table, ConfinedFiles files, Tally tally) {
    List<ManifestFile> wanted = new ArrayList<>();
    long bytes = 0;
    for (ManifestFile manifest :
        new ManifestWalk(files, ManifestWalk.Budget.REQUESTS)
            .manifests(table.currentSnapshot().manifestListLocation())) {
      if (manifest.content() == ManifestContent.DELETES) {
        tally.addDeleteFiles(liveFiles(manifest));
      } else if (wanted.size() == MAX_MANIFESTS || bytes > MAX_BYTES) {
        tally.leaveOut(liveFiles(manifest));
      } else if (manifest.hasAddedFiles() || manifest.hasExistingFiles()) {
        wanted.add(manifest);
        bytes += Math.max(0, Math.min(manifest.length(), MAX_BYTES));
      }
    }
    for (List<ManifestFile> some : Lists.partition(wanted, MANIFESTS_AT_ONCE)) {
      Threads.joinAll(
          some.stream()
              .map(
                  manifest ->
                      CompletableFuture.runAsync(
                          () -> read(table, files, manifest, tally), storageCalls))
              .toList());
    }
  }

  private static void read(
      TableMetadata table, ConfinedFiles files, ManifestFile manifest, Tally tally) {
    try (ManifestReader<DataFile> reader =
        ManifestFiles.read(manifest, files.manifests(), table.specsById())) {
      reader.forEach(tally::add);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static long liveFiles(ManifestFile manifest) {
    return (long) Objects.requireNonNullElse(manifest.addedFilesCount(), 0)
        + Objects.requireNonNullElse(manifest.existingFilesCount(), 0);
  }
}
