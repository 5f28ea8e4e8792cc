package dev.tarn.read;

import dev.tarn.table.MetadataFile;

/**
 * A table or view as a client is given it.
 *
 * @param refsOnly whether the file keeps only the snapshots that branches and tags point to
 */
public record Loaded(MetadataFile file, boolean refsOnly, StorageAccess storage) {
  /** What a client asks of a load. It gets credentials only if its role allows them too. */
  public record Options(boolean refsOnly, boolean credentials) {
    public static final Options PLAIN = new Options(false, false);
  }
}
