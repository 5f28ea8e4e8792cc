package dev.tarn.faults.client;

import ch.qos.logback.classic.Level;
import ch.qos.logback.classic.Logger;
import dev.tarn.console.View;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Consumer;
import org.apache.iceberg.AppendFiles;
import org.apache.iceberg.BaseTable;
import org.apache.iceberg.BaseTransaction;
import org.apache.iceberg.DataFiles;
import org.apache.iceberg.IcebergBuild;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableOperations;
import org.apache.iceberg.catalog.TableCommit;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.exceptions.NoSuchTableException;
import org.apache.iceberg.rest.RESTCatalog;
import org.apache.iceberg.types.Types;
import org.slf4j.LoggerFactory;

/** Loaded once for each version of Iceberg, so it keeps to the API that both have. */
public final class IcebergClient implements Client {
  private static final Schema SCHEMA =
      new Schema(Types.NestedField.optional(1, "id", Types.LongType.get()));
  private static final Map<String, String> SMALL_AND_QUICK =
      Map.of(
          "write.metadata.previous-versions-max", "1",
          "commit.retry.min-wait-ms", "2",
          "commit.retry.max-wait-ms", "20");

  private static final Map<String, String> MAINTAINED =
      Map.of(
          "tarn.commit.rebase-appends", "true",
          "gcp.biglake.table-management.enabled", "true",
          "history.expire.min-snapshots-to-keep", "3",
          "history.expire.max-snapshot-age-ms", "1",
          "commit.manifest.min-count-to-merge", "4");

  /** The data files hold no Parquet, so they claim a size that is never compacted. */
  private static final long DATA_FILE_BYTES = 512L << 20;

  private record Handle(TableIdentifier name, BaseTable table) {}

  private final Logger icebergLog = (Logger) LoggerFactory.getLogger("org.apache.iceberg");
  private final RESTCatalog catalog = new RESTCatalog();
  private final Map<String, Handle> handles = new HashMap<>();

  @Override
  public String connect(Map<String, String> settings) {
    // It would log a stack trace for each conflict and each fault.
    icebergLog.setLevel(Level.OFF);
    catalog.initialize("tarn", settings);
    return IcebergBuild.version();
  }

  @Override
  public void create(String table, String mark, boolean maintained) {
    catalog
        .buildTable(name(table), SCHEMA)
        .withProperties(SMALL_AND_QUICK)
        .withProperties(maintained ? MAINTAINED : Map.of())
        .withProperty(mark, "")
        .create();
  }

  @Override
  public View load(String table) {
    Handle handle = reload(table);
    return Marks.view(handle.name().name(), handle.table().operations().current());
  }

  @Override
  public boolean append(String table, String mark) {
    with(table, handle -> addFile(handle.table(), mark).commit());
    return handles.get(table).table().operations().current().snapshots().stream()
        .anyMatch(
            snapshot ->
                Marks.of(snapshot).equals(mark) && snapshot.summary().containsKey("tarn.rebased"));
  }

  @Override
  public void setProperty(String table, String mark) {
    // One request, where updateProperties() would load the table first.
    with(
        table,
        handle -> {
          TableOperations operations = handle.table().operations();
          TableMetadata base = operations.current();
          operations.commit(
              base, TableMetadata.buildFrom(base).setProperties(Map.of(mark, "")).build());
        });
  }

  @Override
  public void tag(String table, String mark, String snapshot) {
    Table loaded = reload(table).table();
    loaded.manageSnapshots().createTag(mark, idOf(loaded, snapshot)).commit();
  }

  @Override
  public void expire(String table, String snapshot) {
    Table loaded = reload(table).table();
    loaded.expireSnapshots().expireSnapshotId(idOf(loaded, snapshot)).commit();
  }

  @Override
  public void transact(String first, String second, String mark, boolean appendsToBoth) {
    catalog.commitTransaction(stage(first, mark, true), stage(second, mark, appendsToBoth));
  }

  private TableCommit stage(String table, String mark, boolean appends) {
    Handle handle = reload(table);
    BaseTransaction staged = (BaseTransaction) handle.table().newTransaction();
    if (appends) {
      addFile(staged.table(), mark).commit();
    } else {
      staged.updateProperties().set(mark, "").commit();
    }
    TableMetadata base = staged.startMetadata();
    return TableCommit.create(handle.name(), base, staged.currentMetadata());
  }

  @Override
  public void rename(String table) {
    catalog.renameTable(name(table), name(Marks.newName(table)));
    handles.remove(table);
  }

  @Override
  public void drop(String table) {
    if (!catalog.dropTable(reload(table).name(), false)) {
      throw new NoSuchTableException("Cannot drop %s", table);
    }
  }

  @Override
  public void forget() {
    handles.clear();
  }

  private void with(String table, Consumer<Handle> work) {
    try {
      work.accept(handles.containsKey(table) ? handles.get(table) : reload(table));
    } catch (NoSuchTableException renamed) {
      handles.remove(table);
      throw renamed;
    }
  }

  private Handle reload(String table) {
    Handle known = handles.get(table);
    Handle handle;
    try {
      handle = open(known == null ? name(table) : known.name());
    } catch (NoSuchTableException renamed) {
      handle = open(name(Marks.newName(table)));
    }
    handles.put(table, handle);
    return handle;
  }

  private Handle open(TableIdentifier name) {
    return new Handle(name, (BaseTable) catalog.loadTable(name));
  }

  private static AppendFiles addFile(Table table, String mark) {
    String file = table.location() + "/data/" + mark + Marks.DATA_FILE_SUFFIX;
    BucketFiles.write(file, new byte[1]);
    return table
        .newFastAppend()
        .set(Marks.IN_SUMMARY, mark)
        .appendFile(
            DataFiles.builder(PartitionSpec.unpartitioned())
                .withPath(file)
                .withFileSizeInBytes(DATA_FILE_BYTES)
                .withRecordCount(1)
                .build());
  }

  private static long idOf(Table table, String mark) {
    for (var snapshot : table.snapshots()) {
      if (Marks.of(snapshot).equals(mark)) {
        return snapshot.snapshotId();
      }
    }
    throw new IllegalStateException("No snapshot is marked " + mark);
  }

  private static TableIdentifier name(String table) {
    return TableIdentifier.of("ns", table);
  }

  @Override
  public void close() {
    icebergLog.setLevel(null);
    try {
      catalog.close();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
