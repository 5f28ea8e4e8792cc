package dev.tarn.faults.client;

import java.util.List;
import java.util.stream.Stream;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.TableMetadata;

/** Where commits leave their marks in a table. */
public final class Marks {
  static final String IN_SUMMARY = "mark";
  static final String DATA_FILE_SUFFIX = ".parquet";

  private Marks() {}

  /** A table is renamed once at most, and its new name is the mark of that commit. */
  public static String newName(String table) {
    return table + "-renamed";
  }

  public static String ofDataFile(String location) {
    return location.substring(
        location.lastIndexOf('/') + 1, location.length() - DATA_FILE_SUFFIX.length());
  }

  /** Empty for a snapshot that Tarn made. */
  static String of(Snapshot snapshot) {
    return snapshot.summary().getOrDefault(IN_SUMMARY, "");
  }

  public static Client.View view(String name, TableMetadata table) {
    return new Client.View(
        table.metadataFileLocation(),
        Stream.of(List.of(name), table.properties().keySet(), table.refs().keySet())
            .flatMap(marks -> marks.stream())
            .toList(),
        table.snapshots().stream().map(Marks::of).toList(),
        table.lastSequenceNumber());
  }
}
