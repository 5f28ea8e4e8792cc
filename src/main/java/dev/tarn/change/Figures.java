package dev.tarn.change;

import com.fasterxml.jackson.annotation.JsonIgnoreProperties;
import com.fasterxml.jackson.annotation.JsonInclude;

/**
 * The shape of a table after a commit, as far as its metadata file tells. The counts are those in
 * the summary of the current snapshot, and 0 where its writer gave none. This is stored as JSON, so
 * a field's name must not change.
 *
 * @param fileBytes of the data and delete files together
 * @param partitioned whether any of its partition specs has a field
 * @param fixedBytes roughly what the file would take after expiring every snapshot that could go
 * @param windowSeconds how far back the ancestors of the newest snapshot reach from it
 * @param madeRoom whether the commit retired snapshots early to stay under the size limit
 */
@JsonInclude(JsonInclude.Include.NON_DEFAULT)
@JsonIgnoreProperties(ignoreUnknown = true)
public record Figures(
    long snapshotId,
    long dataFiles,
    long deleteFiles,
    long fileBytes,
    long manifests,
    boolean partitioned,
    long targetFileBytes,
    long fixedBytes,
    long windowSeconds,
    boolean gcDisabled,
    boolean madeRoom) {
  public static final Figures NONE = new Figures(0, 0, 0, 0, 0, false, 0, 0, 0, false, false);

  public long files() {
    return dataFiles + deleteFiles;
  }
}
