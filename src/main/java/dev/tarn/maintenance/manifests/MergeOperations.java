package dev.tarn.maintenance.manifests;

import com.google.common.collect.Sets;
import dev.tarn.maintenance.MaintainedTable;
import dev.tarn.storage.ConfinedFiles;
import dev.tarn.table.MetadataFile;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableMetadataParser;
import org.apache.iceberg.TableOperations;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.io.LocationProvider;

/**
 * A table as Iceberg's manifest rewrite sees it. The rewrite writes its files through this, and is
 * asked for its snapshot, which Tarn then commits itself.
 */
final class MergeOperations implements TableOperations {
  private final ConfinedFiles files;
  private final Set<String> written = ConcurrentHashMap.newKeySet();
  private volatile TableMetadata current;

  MergeOperations(MaintainedTable table) {
    this.files = table.files();
    this.current = copy(table.metadata());
  }

  void moveTo(TableMetadata later) {
    current = copy(later);
  }

  /**
   * Iceberg keeps the manifests that it reads in the snapshot, which would bloat the cached
   * metadata.
   */
  private static TableMetadata copy(TableMetadata table) {
    return TableMetadataParser.fromJson(
        table.metadataFileLocation(), TableMetadataParser.toJson(table));
  }

  /** These files were never committed, so nothing else can know of them. */
  void deleteWrittenExcept(Set<String> needed) {
    Sets.difference(written, needed).forEach(files::deleteIfOwned);
  }

  @Override
  public TableMetadata current() {
    return current;
  }

  @Override
  public TableMetadata refresh() {
    return current;
  }

  @Override
  public FileIO io() {
    return files.manifests();
  }

  @Override
  public String metadataFileLocation(String fileName) {
    String location =
        MetadataFile.folder(current.location(), current.properties()) + "/" + fileName;
    written.add(location);
    return location;
  }

  @Override
  public void commit(TableMetadata base, TableMetadata next) {
    throw new UnsupportedOperationException("Tarn commits the merge itself");
  }

  @Override
  public LocationProvider locationProvider() {
    throw new UnsupportedOperationException("A merge writes no data files");
  }
}
