package dev.tarn.table.commit;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.InternalData;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.data.GenericRecord;
import org.apache.iceberg.inmemory.InMemoryOutputFile;
import org.apache.iceberg.io.FileAppender;

/** A manifest list of format version 2 that Tarn writes. Iceberg's own writer is not public. */
record ManifestList(List<GenericRecord> rows) {
  static final ManifestList EMPTY = new ManifestList(List.of());

  private static final Schema SCHEMA =
      new Schema(
          ManifestFile.PATH,
          ManifestFile.LENGTH,
          ManifestFile.SPEC_ID,
          ManifestFile.MANIFEST_CONTENT.asRequired(),
          ManifestFile.SEQUENCE_NUMBER.asRequired(),
          ManifestFile.MIN_SEQUENCE_NUMBER.asRequired(),
          ManifestFile.SNAPSHOT_ID.asRequired(),
          ManifestFile.ADDED_FILES_COUNT.asRequired(),
          ManifestFile.EXISTING_FILES_COUNT.asRequired(),
          ManifestFile.DELETED_FILES_COUNT.asRequired(),
          ManifestFile.ADDED_ROWS_COUNT.asRequired(),
          ManifestFile.EXISTING_ROWS_COUNT.asRequired(),
          ManifestFile.DELETED_ROWS_COUNT.asRequired(),
          ManifestFile.PARTITION_SUMMARIES,
          ManifestFile.KEY_METADATA);

  /**
   * Whether the manifest has all that version 2 requires, which one from a version 1 list may lack.
   */
  static boolean canHold(ManifestFile manifest) {
    return Stream.of(
            manifest.snapshotId(),
            manifest.addedFilesCount(),
            manifest.existingFilesCount(),
            manifest.deletedFilesCount(),
            manifest.addedRowsCount(),
            manifest.existingRowsCount(),
            manifest.deletedRowsCount())
        .allMatch(Objects::nonNull);
  }

  static ManifestList of(List<ManifestFile> manifests) {
    return new ManifestList(
        manifests.stream()
            .map(manifest -> row(manifest, manifest.sequenceNumber(), manifest.minSequenceNumber()))
            .toList());
  }

  /** Puts manifests in front whose files are all new, and so all take the sequence number. */
  ManifestList after(List<ManifestFile> added, long sequenceNumber) {
    return new ManifestList(
        Stream.concat(
                added.stream().map(manifest -> row(manifest, sequenceNumber, sequenceNumber)),
                rows.stream())
            .toList());
  }

  byte[] toAvro(Snapshot snapshot) {
    InMemoryOutputFile file = new InMemoryOutputFile();
    try (FileAppender<GenericRecord> writer =
        InternalData.write(FileFormat.AVRO, file)
            .schema(SCHEMA)
            .named("manifest_file")
            .meta("snapshot-id", Long.toString(snapshot.snapshotId()))
            .meta("parent-snapshot-id", String.valueOf(snapshot.parentId()))
            .meta("sequence-number", Long.toString(snapshot.sequenceNumber()))
            .meta("format-version", "2")
            .build()) {
      writer.addAll(rows);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return file.toByteArray();
  }

  private static GenericRecord row(
      ManifestFile manifest, long sequenceNumber, long minSequenceNumber) {
    List<Object> values =
        Arrays.asList(
            manifest.path(),
            manifest.length(),
            manifest.partitionSpecId(),
            manifest.content().id(),
            sequenceNumber,
            minSequenceNumber,
            manifest.snapshotId(),
            manifest.addedFilesCount(),
            manifest.existingFilesCount(),
            manifest.deletedFilesCount(),
            manifest.addedRowsCount(),
            manifest.existingRowsCount(),
            manifest.deletedRowsCount(),
            manifest.partitions(),
            manifest.keyMetadata());
    GenericRecord row = GenericRecord.create(SCHEMA);
    for (int i = 0; i < values.size(); i++) {
      row.set(i, values.get(i));
    }
    return row;
  }
}
