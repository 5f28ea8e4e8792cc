package dev.tarn.maintenance.check;

import com.google.common.base.Strings;
import dev.tarn.catalog.Kind;
import dev.tarn.http.Invalid;
import dev.tarn.storage.ConfinedFiles;
import dev.tarn.storage.Location;
import dev.tarn.table.MetadataFile;
import dev.tarn.table.MetadataFiles;
import java.util.List;
import java.util.Optional;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.exceptions.BadRequestException;
import org.apache.iceberg.view.ViewMetadata;
import org.apache.iceberg.view.ViewVersion;

/**
 * What a metadata file says of its place in a history.
 *
 * @param uuid of the table or view; empty for a version 1 table that has none
 * @param previous the files in a table's metadata log; a view keeps no such log
 */
record MetadataVersion(String location, String uuid, long updatedMillis, List<String> previous) {
  static MetadataVersion of(MetadataFile file, Kind kind) {
    String location = normal(file.pointer().location());
    if (kind == Kind.VIEW) {
      ViewMetadata view = file.parseView();
      long updated =
          view.versions().stream().mapToLong(ViewVersion::timestampMillis).max().orElse(0);
      return new MetadataVersion(location, view.uuid(), updated, List.of());
    }
    TableMetadata table = file.parseTable();
    return new MetadataVersion(
        location,
        Strings.nullToEmpty(table.uuid()),
        table.lastUpdatedMillis(),
        table.previousFiles().stream().map(entry -> normal(entry.file())).toList());
  }

  /**
   * Empty if the file is gone, too large, or not the metadata of that kind. An outage is thrown.
   */
  static Optional<MetadataVersion> read(
      ConfinedFiles files, String location, Kind kind, int maxBytes) {
    try {
      MetadataFile file = MetadataFiles.readUnverified(files, location, maxBytes);
      return Optional.of(Invalid.refuse("read " + location, () -> of(file, kind)));
    } catch (BadRequestException unusable) {
      return Optional.empty();
    }
  }

  /** A view's time stands still when only its location changes, so the numbers decide a tie. */
  boolean isAfter(MetadataVersion other) {
    return updatedMillis > other.updatedMillis
        || (updatedMillis == other.updatedMillis
            && MetadataFile.number(location) > MetadataFile.number(other.location));
  }

  /** One spelling for each file, as listings give it. */
  static String normal(String location) {
    return Location.tryParse(location).map(Location::toString).orElse(location);
  }

  static String folderOf(String location) {
    return location.substring(0, location.lastIndexOf('/'));
  }
}
