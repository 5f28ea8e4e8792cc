package dev.tarn.maintenance.retention;

import dev.tarn.access.Caller;
import dev.tarn.access.Permission;
import dev.tarn.catalog.Entry;
import dev.tarn.catalog.Kind;
import dev.tarn.storage.Storage;
import dev.tarn.table.Entries;
import dev.tarn.table.LoadedMetadata;
import dev.tarn.table.commit.TableCommits;
import dev.tarn.table.commit.TableUpdate;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ExecutorService;
import org.apache.iceberg.BaseTable;
import org.apache.iceberg.SnapshotRef;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableOperations;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.UpdateRequirements;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.io.LocationProvider;

/** Expires snapshots with Iceberg's own code, committing through Tarn like any other writer. */
public record Expiry(
    Storage storage, Entries entries, TableCommits commits, ExecutorService storageCalls) {
  void expire(Entry table, RetentionPolicy policy) {
    Operations operations = new Operations(table);
    if (operations.current().propertyAsBoolean(TableProperties.GC_ENABLED, true)) {
      new BaseTable(operations, table.name().toString())
          .expireSnapshots()
          .expireOlderThan(System.currentTimeMillis() - policy.keepFor().toMillis())
          .retainLast(policy.keepSnapshots())
          .planWith(storageCalls)
          .executeDeleteWith(storageCalls)
          .commit();
    }
  }

  /**
   * Iceberg would also remove branches and tags that are past their own age; it is not shown those
   * ages.
   */
  private static TableMetadata withoutRefAges(TableMetadata table) {
    TableMetadata.Builder builder =
        TableMetadata.buildFrom(table).removeProperties(Set.of(TableProperties.MAX_REF_AGE_MS));
    table
        .refs()
        .forEach(
            (name, ref) -> {
              if (!name.equals(SnapshotRef.MAIN_BRANCH)) {
                builder.setRef(name, SnapshotRef.builderFrom(ref).maxRefAgeMs(null).build());
              }
            });
    return builder.discardChanges().build();
  }

  private final class Operations implements TableOperations {
    private final Entry table;
    private TableMetadata current;
    private boolean committed;

    Operations(Entry table) {
      this.table = table;
      this.current = load();
    }

    private TableMetadata load() {
      LoadedMetadata loaded =
          entries.load(Caller.TARN, Kind.TABLE, table.name(), Permission.TABLES_GET);
      if (!loaded.entry().id().equals(table.id())) {
        throw Kind.TABLE.missing(table.name());
      }
      return withoutRefAges(loaded.file().parseTable());
    }

    @Override
    public TableMetadata current() {
      return current;
    }

    /**
     * Iceberg deletes what the table had before and lacks now, so "now" must be this very commit.
     */
    @Override
    public TableMetadata refresh() {
      if (!committed) {
        current = load();
      }
      return current;
    }

    @Override
    public void commit(TableMetadata base, TableMetadata next) {
      if (!next.changes().isEmpty()) {
        TableUpdate update =
            new TableUpdate(
                table.name(),
                UpdateRequirements.forUpdateTable(base, next.changes()),
                next.changes());
        current = commits.commit(Caller.TARN, List.of(update)).get(0).file().parseTable();
      } else {
        current = base;
      }
      committed = true;
    }

    @Override
    public FileIO io() {
      return table.catalog().files(storage, Caller.TARN, table.claims()).manifests();
    }

    @Override
    public String metadataFileLocation(String fileName) {
      throw new UnsupportedOperationException("An expiry writes no files");
    }

    @Override
    public LocationProvider locationProvider() {
      throw new UnsupportedOperationException("An expiry writes no files");
    }
  }
}
