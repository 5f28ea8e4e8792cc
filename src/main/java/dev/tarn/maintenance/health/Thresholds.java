package dev.tarn.maintenance.health;

import dev.tarn.change.Figures;

/** Where a table's files start to be a finding, and when its figures alone cannot tell. */
final class Thresholds {
  static final int SMALL_FILES = 20;

  static final int DELETE_FILES = 10;
  private static final int DATA_FILES_PER_DELETE_FILE = 20;

  /** Iceberg's own writers merge at this count. */
  private static final int MANIFESTS = 100;

  /** A large table needs many manifests, and merging full ones would gain nothing. */
  private static final int FILES_IN_FULL_MANIFEST = 1000;

  private Thresholds() {}

  /** As compaction has it, a file is small below half of the target size. */
  private static long smallFileBytes(Figures table) {
    return Math.max(1, table.targetFileBytes() / 2);
  }

  /** Whether compaction might cut the number of files to a quarter. */
  static boolean mayHaveSmallFiles(Figures table) {
    return table.dataFiles() >= SMALL_FILES
        && table.fileBytes() > 0
        && table.fileBytes() / table.dataFiles() < table.targetFileBytes() / 4;
  }

  /**
   * The files that must be small, since the table's bytes allow for only so many others. In a
   * partitioned table each might be alone in its partition, so none is certain to be a fault.
   */
  static long certainlySmallFiles(Figures table) {
    return table.partitioned()
        ? 0
        : Math.max(0, table.dataFiles() - table.fileBytes() / smallFileBytes(table));
  }

  static boolean needsPlan(Figures table) {
    return mayHaveManyDeleteFiles(table)
        || (mayHaveSmallFiles(table) && certainlySmallFiles(table) < SMALL_FILES);
  }

  static boolean needsManifestList(Figures table) {
    return needsPlan(table) || (table.manifests() == 0 && table.files() >= MANIFESTS);
  }

  static boolean mayHaveManyDeleteFiles(Figures table) {
    return table.deleteFiles()
        >= Math.max(DELETE_FILES, table.dataFiles() / DATA_FILES_PER_DELETE_FILE);
  }

  static boolean hasManyManifests(Figures table, long manifests) {
    return Math.min(manifests, table.files()) >= MANIFESTS
        && table.files() / manifests < FILES_IN_FULL_MANIFEST;
  }
}
